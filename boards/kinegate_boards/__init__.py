"""Devices, synthesis and routing, and board designs."""
