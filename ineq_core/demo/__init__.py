"""A simulated company whose experiments have known effects."""
