"""The radar core's arithmetic: GestureVLAD."""
