"""`python -m gdvm` runs the `gdvm` command."""

from gdvm.cli import main

raise SystemExit(main())
