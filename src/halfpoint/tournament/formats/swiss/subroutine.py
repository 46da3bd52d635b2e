"""A decorator for the small functions that the pairing's compiled code calls in its inner loops."""

from numba.extending import register_jitable

# Numba counts the references to an array at every call, which would take longer than the pairing itself. Without its
# runtime it doesn't, but then a subroutine can neither make an array nor return one.
subroutine = register_jitable(_nrt=False, error_model="numpy")
