"""Knockouts: how their games are recognised, and laid out in stages."""
