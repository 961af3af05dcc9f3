"""Bayesian networks without a window."""
