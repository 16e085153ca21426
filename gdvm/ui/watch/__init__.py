"""The Watch page: the live view of networks that train in their own loops."""
