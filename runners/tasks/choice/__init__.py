"""Multiple-choice questions, as SciFIBench and the match probe pose them."""
