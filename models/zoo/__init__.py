"""Every model declared in this folder is found by its name."""
