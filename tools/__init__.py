"""Python helpers that the tests, benchmarks and examples share."""
