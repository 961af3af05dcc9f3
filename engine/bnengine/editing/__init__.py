"""Edits: pure functions from a project to a project, which share all that they do not touch."""
