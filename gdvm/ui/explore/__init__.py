"""The Explore page: projections and scores of one run."""
