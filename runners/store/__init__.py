"""The run folder: its layout, its response logs and the files derived from them."""
