"""Models: the backends that turn requests into replies, and the names that select them."""
