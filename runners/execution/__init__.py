"""Carrying out a run: planning, resuming, sending requests, pacing them, judging and cost."""
