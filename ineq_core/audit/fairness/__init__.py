"""From counts of offers to the rows of the `fairness` view."""
