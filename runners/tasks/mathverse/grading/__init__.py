"""Decides whether a reply gives a gold answer, offline. No part of a reply is ever run as code.

`grade` is the entry point. `notation` normalises a reply's text, `conclusion` finds its final answer,
`claims` finds the formulas in that, `formula` evaluates them, and `equivalence` compares them with the gold.
What the rules cannot decide goes to a judge, whose reply `judge_verdict` reads.
"""
