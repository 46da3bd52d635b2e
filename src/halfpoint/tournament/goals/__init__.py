"""What a forecast gives the chances of, what proves it, and what hangs on each game."""
