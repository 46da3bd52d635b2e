"""Who is ahead, given the scores: cards, places, tie-breaks, play-offs, and who is out of reach."""
