"""The docks, by subject. Each subject's `offer` module lists its `DOCKS` and `commands(workspace)`."""
