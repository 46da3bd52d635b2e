"""Standings, formats and the simulator. Nothing here knows what a model is."""
