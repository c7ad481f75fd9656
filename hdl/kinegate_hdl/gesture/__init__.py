"""The radar core, one unit a file."""
