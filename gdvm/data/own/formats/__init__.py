"""Decode each file format into a `RawTable` or an image. Nothing here decides on labels."""
