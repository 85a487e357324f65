"""The marketing fairness indices and their inference, from counts alone."""
