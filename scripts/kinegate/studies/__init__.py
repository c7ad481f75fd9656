"""The experiments of the two papers that the cores come from."""
