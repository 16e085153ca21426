"""Export a run's models, their predictions, its figures and a report."""
