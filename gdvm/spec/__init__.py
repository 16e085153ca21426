"""Settings, metrics, tasks and kinds of arm, each declared once. Nothing here is slow to import."""
