"""Local weights, through transformers. `backend` imports torch only when a model is opened."""
