"""Running models on tasks, storing every reply, and scoring what is stored."""
