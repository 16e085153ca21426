"""Colours and still figures, from plain arrays."""
