"""The templates, styles and scripts that `display/page.py` puts into a page."""
