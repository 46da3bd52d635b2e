"""From bytes to a table of games with standard columns."""
