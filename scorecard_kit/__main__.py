from scorecard_kit.cli import main

raise SystemExit(main())
