"""A PyTensor graph as NumPy source, which can be kept in the cache and runs without PyMC."""
