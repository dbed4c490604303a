"""Adapters for other libraries: `datasets`, Inspect, TRL, and the tools that `export` writes for."""
