"""Data sets, their catalogue and stratified sampling."""
