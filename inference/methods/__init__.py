"""Each method sees only a log density, and returns draws from it."""
