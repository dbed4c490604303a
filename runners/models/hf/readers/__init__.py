"""From requests to replies on a loaded network: a reader for each family of models, and what they share."""
