"""Confidence intervals, paired differences and rank ranges."""
