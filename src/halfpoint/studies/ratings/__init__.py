"""Ratings from results alone: each player's strength today, and through time."""
