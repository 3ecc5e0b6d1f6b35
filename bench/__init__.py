"""Benchmarks beside k-Wave; see docs/performance.md."""
