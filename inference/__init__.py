"""The runner and its methods, and the `Fit` that each returns."""
