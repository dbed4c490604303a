"""File plumbing: decoding text, reading JSON, atomic writes and folder locks."""
