"""A course as a static site: the Lab and the lessons, replayed from files."""
