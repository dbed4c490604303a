"""A built folder: its layout, and how it is written."""
