"""The entry point of a worker process."""

import sys

from gdvm.workers.worker import main

main(*sys.argv[1:])
