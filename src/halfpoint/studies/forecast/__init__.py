"""The odds of an event."""
