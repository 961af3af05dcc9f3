"""Panels of the model menu."""
