"""Reads the values back from the final pixels, to prove that they are there."""
