"""Backends: what turns requests into replies."""
