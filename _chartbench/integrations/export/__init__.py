"""`chartbench-e export`: a set as a folder for a trainer or for lmms-eval. Each format is one module."""
