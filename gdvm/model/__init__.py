"""The method itself: the Gaussian layer, GDVM and the networks. Needs only torch."""
