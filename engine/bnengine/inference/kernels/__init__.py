"""Loops over flat arrays, written so that they run both compiled by numba and as plain Python.

A kernel's helpers live in its own file, because numba's cache watches only that file.
"""
