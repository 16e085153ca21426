"""The store on disk, and the training and projection of its arms."""
