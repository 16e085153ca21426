from gdvm.cli import main

raise SystemExit(main())
