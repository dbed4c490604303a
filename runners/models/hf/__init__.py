"""Local weights, through transformers. Only `backend`, `checkpoint` and `cluster` import without torch."""
