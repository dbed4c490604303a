"""From a recipe and an index to a chart's spec: its factors, subject, style and values."""
