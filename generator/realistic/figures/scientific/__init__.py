"""Figures as in papers, which ask for some of their marks."""
