"""What a score means: its interval, its floor, its slices and its causes."""
