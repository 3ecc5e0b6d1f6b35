"""The tests that drive the built program; `make test` runs them."""
