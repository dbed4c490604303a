"""Weights run in this process, through transformers. Only `checkpoint` can be imported without torch."""
