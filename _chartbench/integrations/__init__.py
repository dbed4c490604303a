"""Adapters for other libraries: `datasets`, Inspect and TRL."""
