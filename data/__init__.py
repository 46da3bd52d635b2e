"""Games, events and rules as values, and the readers that make them."""
