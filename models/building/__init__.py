"""From a declaration to a `pymc.Model`, and to the columns that it reads."""
