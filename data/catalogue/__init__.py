"""Known events, and the rules that each had in each year."""
