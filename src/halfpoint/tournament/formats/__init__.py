"""How each format is played out, a file each."""
