"""A user's own methods: loading their classes, telling them apart, and running their code."""
