"""Speed beside the peers, and at ten times the usual size. Run `python -m benchmarks`."""
