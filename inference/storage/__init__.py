"""A fit as an ArviZ tree, as a netCDF file, and in the cache."""
