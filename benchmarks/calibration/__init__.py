"""Seeded simulations of the verdicts, through the product's own checks, statistics and budget."""
