"""Which of several models' findings open the page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from _chartbench.report.findings.sentences import SHOWN, Finding


@dataclass(frozen=True, slots=True)
class Headline:
    model: str
    finding: Finding
    also: Sequence[str] = ()  # the other models of which the same holds


def headlines(findings: dict[str, list[Finding]]) -> list[Headline]:
    """The findings that cost most over all these models, each told of the model that it costs most."""
    groups = defaultdict(list)
    for model, own in findings.items():
        for finding in own:
            if finding.stake:
                groups[finding.topic].append(Headline(model, finding))
    chosen = []
    for group in sorted(groups.values(), key=lambda group: -sum(each.finding.stake for each in group)):
        first, *others = sorted(group, key=lambda each: -each.finding.stake)
        chosen.append(
            replace(
                first, also=list(dict.fromkeys(each.model for each in others if each.model != first.model))
            )
        )
    rest = (Headline(model, each) for model, own in findings.items() for each in own if not each.stake)
    return sorted(islice(chain(chosen, rest), SHOWN), key=lambda each: -each.finding.stake)
