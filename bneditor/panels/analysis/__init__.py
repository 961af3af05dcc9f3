"""Panels of the analysis menu."""
