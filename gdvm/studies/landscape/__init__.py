"""The landscape: GDVM against the CNN and its rivals, over β, dimension and training size."""
