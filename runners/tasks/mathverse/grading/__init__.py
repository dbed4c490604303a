"""Decides whether a reply gives a gold answer, offline. No part of a reply is ever run as code.

`grading` takes a reply through the others: `notation` makes its text plain, `conclusion` finds the sentence
with the answer, `claims` the formulas in it, and `equivalence` compares those, as `formula` evaluates them.
What the rules cannot tell is undecided, and left to a judge.
"""
