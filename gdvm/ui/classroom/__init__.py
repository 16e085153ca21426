"""The teacher's Classroom page."""
