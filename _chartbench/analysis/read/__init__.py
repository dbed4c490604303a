"""Analysis of the `read` task: outcomes, blind floor, diagnosis and probe effects."""
