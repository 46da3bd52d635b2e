"""Fit a model, or open a saved fit. `Fit` itself is in `inference/`."""
