"""The HTTP side of the app: routes, who is asking, and what all visitors share."""
