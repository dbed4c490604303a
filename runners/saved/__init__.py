"""Replies that were saved outside a run: prediction files, batch output, and lists in memory."""
