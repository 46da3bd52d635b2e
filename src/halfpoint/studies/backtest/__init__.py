"""Scores of past events' forecasts."""
