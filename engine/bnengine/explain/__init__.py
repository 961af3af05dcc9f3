"""The reasoning behind the numbers: why a belief changed, the formalism, and the working of algorithms."""
