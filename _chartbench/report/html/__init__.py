"""`report.html`: the page, its plots and its chart browser."""
