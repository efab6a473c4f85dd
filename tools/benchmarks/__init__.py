"""Timings of lrkit beside its peers. Run `python -m tools.benchmarks`."""
