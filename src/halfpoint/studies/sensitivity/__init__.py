"""How much a conclusion depends on the prior."""
