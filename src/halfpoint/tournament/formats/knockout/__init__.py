"""The knockout: mini-matches up a fixed bracket."""
