"""The video core, one unit a file."""
