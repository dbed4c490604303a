"""The plotting libraries: each translates a `Figure`, and reports where it put things."""
