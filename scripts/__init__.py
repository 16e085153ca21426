"""Scripts that rebuild the shipped assets and the docs' tables."""
