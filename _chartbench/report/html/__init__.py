"""The offline pages of `report` and `view`, and the browser of charts that they share."""
