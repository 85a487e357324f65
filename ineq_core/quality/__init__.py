"""Great Expectations, which decides whether each check has passed."""
