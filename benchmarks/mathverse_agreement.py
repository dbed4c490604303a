"""How the offline rules' verdicts on real replies compare with published verdicts.

    python benchmarks/mathverse_agreement.py replies.jsonl [--disagreements]

Each line is a row in the output format of MathVerse's authors, with a `published_verdict` of true or false.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

from _chartbench.io.records import read_records
from _chartbench.runners.contract import Replies, Reply
from _chartbench.runners.tasks.mathverse.problems import load_problems
from _chartbench.runners.tasks.mathverse.task import MathVerse
from _chartbench.runners.tasks.options import TaskOptions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--disagreements", action="store_true", help="print each reply whose verdicts differ")
    arguments = parser.parse_args()
    options = TaskOptions(data=str(arguments.replies))
    problems = {problem.sample_id: problem for problem in load_problems(options, images=False)}
    task = MathVerse(list(problems.values()), options)

    counts: Counter[tuple[str, bool]] = Counter()
    for _, row in read_records(arguments.replies, dict[str, Any]):
        problem = problems[f"{row['problem_index']}:{row['problem_version']}"]
        outcome = task.outcome(problem, Replies(Reply(text=row["model_answer"])))
        ours = "undecided" if outcome.undecided else "right" if outcome.score else "wrong"
        counts[ours, row["published_verdict"]] += 1
        if arguments.disagreements and bool(outcome.score) != row["published_verdict"]:
            print(f"{problem.sample_id}: {ours}, gold {problem.answer} of {problem.options}")
            print(f"{row['model_answer']}\n")

    print("ours       published right  published wrong")
    for ours in ("right", "wrong", "undecided"):
        print(f"{ours:10} {counts[ours, True]:15,} {counts[ours, False]:16,}")


if __name__ == "__main__":
    main()
