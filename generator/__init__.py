"""Generates charts from a seed. Each suite is a folder here, listed in `_chartbench/dataset/suites.py`."""
