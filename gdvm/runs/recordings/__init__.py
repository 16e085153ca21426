"""Recordings: trained arms that ship with the app, and that the store reads like its own."""
