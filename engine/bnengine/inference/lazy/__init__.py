"""Lazy propagation (Madsen and Jensen 1999), which answers the clicks on a heavy network.

A message is a list of factors that are multiplied only when a variable must be summed out. Observed
variables are cut out of the tables, and a table whose child nothing else mentions sums to one and is
dropped. A query takes three steps:

1. `kernels.sources` and `kernels.messages` rewrite what a change reaches, as recipes, with no arithmetic.
   The same recipe is always the same factor, so whatever the change is d-separated from keeps its numbers.
2. `kernels.schedule` finds the factors that the answers need, their cost, and room for them.
3. `kernels.evaluation` computes those, on two threads if they are costly.
"""
