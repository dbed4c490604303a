"""Reads the values of a realistic chart back from its final pixels."""
