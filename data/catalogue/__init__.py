"""Known events and their rules in each year, and which source has the last word on each fact."""
