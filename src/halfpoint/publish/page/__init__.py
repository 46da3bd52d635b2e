"""The forecast as a page to publish, a section a file."""
