"""Reads files and DataFrames as people really have them. What is ambiguous is refused."""
