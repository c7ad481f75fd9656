"""One module for each command. Each imports its work inside the function, for a quick `--help`."""
