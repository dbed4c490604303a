"""Figures that show a whole table, and ask for all of it."""
