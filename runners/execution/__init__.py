"""Carrying out a run: what to ask, how to resume, and the request loop."""
