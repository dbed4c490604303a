"""The `realistic` suite: figures as people publish them, drawn by real plotting libraries."""
