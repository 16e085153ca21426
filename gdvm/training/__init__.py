"""Recipes and the one training loop that carries them out."""
