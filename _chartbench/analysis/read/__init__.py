"""Analysis of the `read` task: outcomes, diagnosis, probe effects, advice and presentation."""
