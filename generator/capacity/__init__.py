"""The `capacity` suite: six ladders of charts, along which only the number of marks grows."""
