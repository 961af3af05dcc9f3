"""Loops of the analyses. See `bnengine.inference.kernels`."""
