"""The probes that a worker runs on a finished arm. gdvm/runs/probes.py lists them."""
