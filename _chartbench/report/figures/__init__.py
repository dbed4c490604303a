"""Figures for a paper, drawn with matplotlib."""
