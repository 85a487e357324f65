"""Runs the files of `sql/` on the user's sources. Only aggregates come back."""
