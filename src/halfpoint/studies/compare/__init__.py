"""Scores of models and methods on held-out games."""
