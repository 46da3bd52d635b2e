"""`halfpoint.site`: several events' pages, an index, and the record of what was published."""
