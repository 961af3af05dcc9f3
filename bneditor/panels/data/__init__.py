"""Panels of the data menu."""
