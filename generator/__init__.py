"""Seed -> spec -> image."""
