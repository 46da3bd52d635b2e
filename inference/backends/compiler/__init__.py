"""From a PyMC model to quick functions of its parameters."""
