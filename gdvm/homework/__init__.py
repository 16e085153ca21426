"""Homework with code: the checks of a student's functions, and the notebook's hand-in."""
