"""Sets built as experiments: the same values, shown in different ways."""
