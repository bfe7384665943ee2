"""isoplot beside what a user would run instead. Run `python -m benchmarks --help`."""
