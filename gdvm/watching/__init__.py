"""`gdvm.watch`: frames of any PyTorch classifier, taken from within its own training loop."""
