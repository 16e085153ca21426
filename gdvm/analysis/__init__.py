"""Measures and projections of a latent space. Arrays in, arrays out."""
