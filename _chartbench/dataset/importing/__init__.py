"""Turning users' own charts and tables into a built folder."""
