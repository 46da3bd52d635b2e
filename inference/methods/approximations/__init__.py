"""The normal approximations from which the methods start, and the check of how good one is."""
