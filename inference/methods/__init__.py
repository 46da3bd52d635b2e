"""Each method sees only a log density, and returns draws from it. A new one is a file, and a line in `table.py`."""
