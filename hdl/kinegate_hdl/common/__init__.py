"""What both cores are built from."""
