"""Errors, files, the cache, progress and threads. Nothing here knows chess."""
