"""The Score spaces page."""
