"""`halfpoint.season`: who wins a tour of several legs, and who qualifies from it."""
