"""The readers of the published data sets, and where their files are found."""
