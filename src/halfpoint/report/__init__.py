"""A view of each kind of result, for the terminal and for files. A view never fits or simulates."""
