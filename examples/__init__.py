"""Worked examples; run them from the top folder, as `make demo` does."""
