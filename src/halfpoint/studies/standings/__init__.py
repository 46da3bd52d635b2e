"""The standings as they are."""
