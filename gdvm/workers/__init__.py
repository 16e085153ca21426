"""One pool of child processes, for every kind of job."""
