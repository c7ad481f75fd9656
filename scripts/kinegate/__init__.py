"""Motion-recognition cores for FPGAs."""
