"""`make bench` and `make calibration`. Their figures stand in docs/."""
