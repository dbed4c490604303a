"""The figure types: each turns sampled data into a library-neutral `Figure`."""
