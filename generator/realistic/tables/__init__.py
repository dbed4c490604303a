"""Draws a user's own tables, in place of sampled data."""
