"""How often the offline rules accept MathVerse's gold answers restated, and how often changed ones.

    python benchmarks/mathverse_acceptance.py testmini_text_only.json [--misses]

Exits with 1 unless every wording is accepted 97% of the time and every change at most 1%.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import cycle

from _chartbench.runners.tasks.mathverse.grading.equivalence import Verdict
from _chartbench.runners.tasks.mathverse.problems import Problem, load_problems
from _chartbench.runners.tasks.options import TaskOptions

WORDINGS = [
    "{}",
    "The answer is {}.",
    "Answer: {}",
    "**Final answer:** **{}**",
    "Therefore, the correct answer is: {}",
    "So the final answer is \\boxed{{{}}}.",
    "After working through the problem, I get {}.",
    "We conclude that the result is {}.",
    "Thus, the value we are looking for is {}. I hope this helps!",
    "{} is the answer.",
    "I think it's {}, as the figure shows.",
    "Step 1: the figure gives 12 and 35.\nStep 2: combine them.\n\nHence the answer is {}",
    "A first guess is 987, but that is wrong. My final answer is {}. I checked it 2 times.",
    "The answer to this question, to 2 decimal places if needed, is {}.",
    "Putting it all together, we arrive at {}",
    "It works out to {}, based on the given conditions.",
    "My conclusion: {}.",
    "The correct choice would be {} here.",
    "### Answer\n\n{}",
    "<answer>{}</answer>",
]

_NUMBER = re.compile(r"(?<![\d.^_])(?<!\^\{)\d+(?:\.\d+)?")  # not an exponent, which may be a unit's
_LETTERS = re.compile(r"\(?[A-F]\)?(?:\n[A-F])*")


def _number_changed(change: Callable[[Decimal], Decimal], place: int = 0) -> Callable[[Problem], str | None]:
    def changed(problem: Problem) -> str | None:
        numbers = list(_NUMBER.finditer(problem.answer))
        if not numbers or change(Decimal(numbers[place][0])) == Decimal(numbers[place][0]):
            return None
        start, end = numbers[place].span()
        return f"{problem.answer[:start]}{change(Decimal(numbers[place][0])):f}{problem.answer[end:]}"

    return changed


def _other_option(problem: Problem, step: int) -> int | None:
    if not _LETTERS.fullmatch(problem.answer):
        return None
    return (ord(problem.answer.strip("(")[0]) - ord("A") + step) % len(problem.options)


def _letter(step: int, wording: str = "{}") -> Callable[[Problem], str | None]:
    def changed(problem: Problem) -> str | None:
        place = _other_option(problem, step)
        return None if place is None else wording.format(chr(ord("A") + place), problem.answer)

    return changed


def _content(step: int) -> Callable[[Problem], str | None]:
    def changed(problem: Problem) -> str | None:
        place = _other_option(problem, step)
        return None if place is None or "\n" in problem.answer else problem.options[place]

    return changed


def _hedged(problem: Problem) -> str | None:
    other = CHANGES["next letter"](problem) or CHANGES["first number + 1"](problem)
    return other and f"{problem.answer} or {other}"


CHANGES: dict[str, Callable[[Problem], str | None]] = {
    "next letter": _letter(1),
    "previous letter": _letter(-1),
    "another letter, the gold one denied": _letter(1, "{}, not {}"),
    "another option's content": _content(1),
    "first number + 1": _number_changed(lambda number: number + 1),
    "last number + 1": _number_changed(lambda number: number + 1, -1),
    "last digit + 1": _number_changed(lambda number: number + Decimal(1).scaleb(number.as_tuple().exponent)),
    "doubled": _number_changed(lambda number: number * 2),
    "times 10": _number_changed(lambda number: number * 10),
    "up 2%": _number_changed(lambda number: number * Decimal("1.02")),
    "sign": _number_changed(lambda number: -number),
    "the gold or another": _hedged,
}


def acceptance(name: str, cases: Iterable[tuple[Problem, str]], *, expected: bool, misses: bool) -> float:
    graded = [(problem, reply, problem.grade(reply).verdict) for problem, reply in cases]
    accepted, undecided = (
        sum(each is kind for *_, each in graded) for kind in (Verdict.RIGHT, Verdict.UNDECIDED)
    )
    print(f"{accepted / len(graded):8.2%} {undecided / len(graded):9.2%} {len(graded):7}  {name}")
    for problem, reply, verdict in graded if misses else ():
        if (verdict is Verdict.RIGHT) != expected:
            print(f"{'':28}problem {problem.problem_index}, {verdict.name.lower()}: {reply!r}")
    return accepted / len(graded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", help="a MathVerse JSON or Parquet file")
    parser.add_argument("--misses", action="store_true", help="list each reply that was judged wrongly")
    arguments = parser.parse_args()
    problems = load_problems(TaskOptions(data=arguments.data), images=False)

    def in_turn(change: Callable[[Problem], str | None]) -> list[tuple[Problem, str]]:
        changed = [(problem, answer) for problem in problems if (answer := change(problem))]
        return [
            (problem, wording.format(answer)) for (problem, answer), wording in zip(changed, cycle(WORDINGS))
        ]

    print("accepted undecided replies  gold answer restated as")
    restated = [
        acceptance(
            repr(wording),
            [(problem, wording.format(problem.answer)) for problem in problems],
            expected=True,
            misses=arguments.misses,
        )
        for wording in WORDINGS
    ]
    acceptance(
        "the right option's content, the wordings in turn",
        in_turn(_content(0)),
        expected=True,
        misses=arguments.misses,
    )
    print("\naccepted undecided replies  change, the wordings in turn")
    changed = [
        acceptance(name, in_turn(change), expected=False, misses=arguments.misses)
        for name, change in CHANGES.items()
    ]
    print(f"\nWorst wording {min(restated):.2%}, worst change {max(changed):.2%}.")
    sys.exit(min(restated) < 0.97 or max(changed) > 0.01)


if __name__ == "__main__":
    main()
