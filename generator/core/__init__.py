"""The `core` suite: 18 chart types and their probes. Version 1 is frozen."""
