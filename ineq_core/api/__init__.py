"""The Python API, which `ineq compare` and `ineq fairness` call too."""
