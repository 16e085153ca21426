"""Filling marks into the gradebook that Canvas, Moodle or Blackboard has exported."""
