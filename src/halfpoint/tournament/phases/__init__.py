"""Events of several phases. Each table is played by its own format, and this package joins them."""
