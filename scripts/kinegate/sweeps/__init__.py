"""Sweeps: accuracy, error, area and clocks over a grid of settings."""
