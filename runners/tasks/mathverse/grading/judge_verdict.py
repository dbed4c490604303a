"""Reads the verdict in a judge's reply: 1 or 0, or a word for either."""

import re

from _chartbench.runners.tasks.declarations import is_hypothetical
from _chartbench.runners.tasks.mathverse.grading.equivalence import Verdict

_MARKUP = re.compile(r"\\(?:boxed|text\w*|math\w+)|\\[()\[\]]|[*$\"'`#{}\[\]]")
_VERDICT = r"(?:(?P<yes>1|yes|true|correct)|0|no|false|incorrect|wrong)"
_ENDS_CLAUSE = r"(?= *[.,:;!]? *$|[.,;!] |:? [-–—(]| because)"  # unlike "1/2 is" or "0 or 1"
_PLACES = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        # The first word, unless it numbers a list.
        rf"\A(?!1[.)] (?s:.*)^\W*2[.)] )[(\s]*(?:answer: *)?{_VERDICT}(?:\)|: |{_ENDS_CLAUSE})",
        # After a label.
        r"\b(?:(?:judge?ment|verdict|score|grade|rating|decision)"
        r"(?: *[:=>]| is:?| of)|I (?:respond with|output))"
        rf"\s*{_VERDICT}(?:{_ENDS_CLAUSE}|(?=</))",
        # The last line or sentence, unless the words before it lead into it: "The correct answer is:".
        rf"(?:(?<![:=\s])(?<!\bis)\s*\n|[a-z]\. ) *{_VERDICT}\.?\Z",
        # A closing "Answer:", unless the judge also quotes answers in that form.
        rf"\A(?:(?!answer:)(?s:.))*^(?:final )?answer: *{_VERDICT}\.?\Z",
    )
]


def read_verdict(text: str) -> Verdict | None:
    """None if the reply gives no verdict, or gives both."""
    text = re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", _MARKUP.sub("", text)).strip()
    verdicts = {
        Verdict.RIGHT if found["yes"] else Verdict.WRONG
        for place in _PLACES
        for found in place.finditer(text)
        if not is_hypothetical(text[: found.end()], text[found.end() :])
    }
    return verdicts.pop() if len(verdicts) == 1 else None
