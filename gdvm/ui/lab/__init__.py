"""The Lab page: networks that train side by side."""
