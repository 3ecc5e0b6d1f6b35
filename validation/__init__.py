"""Checks of the solver against independent solutions."""
