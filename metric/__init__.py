"""Reply -> matrix -> scores. Flat and self-contained, so that `evaluate` can load it."""
