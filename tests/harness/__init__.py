"""What drives the running app: a server, a browser, and a student without one."""
