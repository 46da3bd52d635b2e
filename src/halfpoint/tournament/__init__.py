"""Standings and forecasts. Nothing here knows what a model is."""
