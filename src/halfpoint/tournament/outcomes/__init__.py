"""What an event comes to besides its places: ratings, norms, prizes and board medals."""
