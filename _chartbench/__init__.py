"""The internal package. Only `chartbench_e`, the command and the file formats are public."""
