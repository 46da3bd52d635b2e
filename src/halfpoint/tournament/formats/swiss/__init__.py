"""The Swiss, paired by a fast approximation of FIDE's Dutch system (Handbook C.04.3) that numba compiles."""
