"""Decorators for the functions that the pairing's compiled code calls in its inner loops."""

from numba.extending import register_jitable

# Numba counts the references to an array at every call, which is slow. Without its runtime it doesn't, but then a
# function can neither make an array nor return one.
subroutine = register_jitable(_nrt=False, error_model="numpy")
inlined = register_jitable(_nrt=False, error_model="numpy", forceinline=True)  # quicker to run, slower to compile
