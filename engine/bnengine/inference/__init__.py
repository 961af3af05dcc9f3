"""Posteriors, exact and sampled."""
