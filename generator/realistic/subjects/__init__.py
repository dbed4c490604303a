"""What the charts are about: believable numbers, and their texts in each language."""
