"""Load data sets by name: bundled, published, generated and the user's own."""
