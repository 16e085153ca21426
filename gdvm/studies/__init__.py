"""Grids of arms over seeds: settings chosen on validation points, and paired test scores."""
