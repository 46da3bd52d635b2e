"""Games, events and rules as values, and `load`, which makes them."""
