"""The store on disk, the worker processes and their scheduling."""
