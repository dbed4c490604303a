"""Ask models, keep every reply, and derive the scores."""
