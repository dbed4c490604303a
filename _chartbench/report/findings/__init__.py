"""A model's weaknesses in words, with advice."""
