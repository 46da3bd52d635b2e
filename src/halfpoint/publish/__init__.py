"""Results as files and pages, and a forecast that follows a live source."""
