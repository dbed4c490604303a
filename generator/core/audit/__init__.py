"""Readers that recover a `core` chart's values from its pixels."""
