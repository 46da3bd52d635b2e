"""The ways to evaluate a model, and the check that they agree."""
