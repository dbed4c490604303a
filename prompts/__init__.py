"""The prompt builder and its templates."""
