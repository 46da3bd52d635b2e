"""Keep a forecast in step with a source that is still changing."""
