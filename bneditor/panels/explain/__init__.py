"""Panels of the explain menu."""
