"""The MathVerse task: its problems, their grading, and chain-of-thought scoring."""
