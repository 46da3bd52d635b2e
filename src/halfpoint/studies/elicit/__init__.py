"""Priors from statements about chess."""
