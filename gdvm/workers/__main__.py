import sys

from gdvm.workers.worker import main

main(*sys.argv[1:])
