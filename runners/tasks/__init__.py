"""Benchmarks: what is asked, and how a reply is marked."""
