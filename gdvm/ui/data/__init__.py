"""The Data page: uploads, their preview and the verdict."""
