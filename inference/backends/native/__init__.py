"""Machine code and nutpie's private API. NUTS alone uses it, through `sampler.py`, and can do without it."""
