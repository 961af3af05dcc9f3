"""Approximate inference. Each sampler yields ever better estimates until its caller stops asking."""
