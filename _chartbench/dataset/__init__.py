"""The row, and the files and folders that hold rows."""
