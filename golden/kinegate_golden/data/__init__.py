"""Recordings: readers, data sets, protocols and rendered samples."""
