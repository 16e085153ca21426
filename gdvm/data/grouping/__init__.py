"""Find the examples that belong together: by an identifier, as copies, or as neighbours in time."""
