"""What the games so far imply of those to come, in each format."""
