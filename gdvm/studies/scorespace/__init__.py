"""Studies that compare every score map, under every use of labels, with the MAP classifier."""
