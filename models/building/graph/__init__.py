"""The `pm.Model` itself: building it, and reading it. These modules load PyMC, so import them where they are used."""
