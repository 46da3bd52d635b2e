"""What each format's games imply: how it is recognised, tidied and completed, and what is known when."""
