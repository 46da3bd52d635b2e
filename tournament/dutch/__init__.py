"""A fast approximation of FIDE's Dutch system of Swiss pairing (Handbook C.04.3), compiled by numba."""
