"""A study's grid of settings and seeds: reading it, planning it and running it."""
