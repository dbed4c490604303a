"""One file per family of chart types."""
