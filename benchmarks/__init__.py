"""The project's targets, measured. docs/benchmarks.md has the commands and the results."""
