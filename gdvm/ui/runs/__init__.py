"""The Runs page: naming, comparing, exporting and deleting runs."""
