"""One module per format of another tool, each with `DIALECT` and `write(export)`, which yields lines."""
