"""Finds where a reply states its final answer. It never sees the gold answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from _chartbench.runners.tasks.declarations import (
    ANSWER_CUE,
    is_hypothetical,
    is_someone_elses,
    is_withdrawn,
    sentence_start,
    split_sentences,
)
from _chartbench.runners.tasks.judged import is_plain_refusal
from _chartbench.runners.tasks.mathverse.grading.claims import Claim, find_claims
from _chartbench.runners.tasks.mathverse.grading.notation import Box, boxes, plain

_HEAD, _TAIL = 500, 3_000  # characters read of a longer reply
_REACH = 160  # characters read on each side of a cue

_CUE = re.compile(ANSWER_CUE, re.IGNORECASE)
_LETTER_LABEL = re.compile(r"^\W*(?:(?i:option|choice) )?\(? ?[A-Z] ?(?:\)[.:]?|[.:])")  # of "C. 72"

_ABOUT = (  # words that may stand between a verb and its value
    r"(?:(?:approx\w*\.?|about|around|roughly|exactly|nearly|equal to|just|simply|then|therefore|thus|"
    r"the|at|of) )*"
)
_ASSERTS = re.compile(
    rf"(?:\b(?:is|are|be|equals?|gives?|gets?|got|obtain|measures|it's|yields|to|as|so)\b ?:?|:) ?{_ABOUT}$"
)
_DENIES = re.compile(
    rf"(?:n't|\b(?:not|never|cannot|neither|nor|than|instead of|at least|at most))(?: be| equal)? ?{_ABOUT}$"
)
_DENIES_AFTERWARDS = re.compile(r" ?(?:is|was|can)(?: ?not|n't| wrong| incorrect)\b")

_GIVES_UP = re.compile(r"\b(?:can(?:not|'t) be|not enough|insufficient)\b")
_DRAWS_CONCLUSION = re.compile(r"\b(?:so|thus|therefore|hence|then|giv\w+|get|which|or|answer)\b")
_CLOSING_NUMBER = re.compile(r"\n *\n[#*$ ]*(-?\d+(?:[./]\d+)?°?)[*$ ]*\Z")  # a paragraph of its own
_GIVES_REASON = re.compile(r"\W*(?:\w+\W+){0,2}(?:because|since|given|when|where|if|using|assuming)\b")


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    sentence: str  # the answer, in plain notation
    passage: str  # the answer and all that follows it, where an answer of several parts may go on
    declaration: str | None = None  # the reply as written, from the sentence that declares the answer on

    def answers(self) -> list[Claim]:
        """The claim that the sentence asserts, with any offered beside it; all of them if none stands out."""
        claims = [claim for claim in find_claims(self.sentence) if not _is_denied(claim)]
        main = self._main_claim(claims)
        if main is None:
            return [] if _GIVES_UP.search(self.sentence) else claims
        start = end = main
        while start and _is_alternative(claims[start]):
            start -= 1
        while end + 1 < len(claims) and _is_alternative(claims[end + 1]):
            end += 1
        return claims[start : end + 1]

    def _main_claim(self, claims: list[Claim]) -> int | None:
        """The index of the claim after "the answer is", else of the last asserted one that is no reason."""
        if (
            self.declaration
            and _opens_with_value(claims)
            and not any(claim.continues for claim in claims[1:3])
        ):
            return 0
        asserted = [place for place, claim in enumerate(claims) if _is_asserted(claim)]
        for place, following in pairwise(asserted):
            if _GIVES_REASON.match(claims[following].lead):
                return place
        if asserted[1:]:  # "There are 2 bars, and the taller is 26" concludes neither
            first, last = claims[asserted[0]], claims[asserted[-1]]
            if not (last.continues or _DRAWS_CONCLUSION.search(last.lead) or _GIVES_REASON.match(first.lead)):
                return None
        return max(asserted, default=None)


def find_conclusion(reply: str, *, cut_off: bool = False) -> Conclusion | None:
    """The last box or declared answer, else the reply's only sentence, else a closing lone number."""
    if len(reply) > _HEAD + _TAIL:
        opening = reply[:_HEAD].rpartition("\n")[0]
        reply = f"{opening}\n…\n{reply[-_TAIL:]}"
    boxed = boxes(reply)
    cues = [cue for cue in _CUE.finditer(reply, boxed[-1].end if boxed else 0) if _declares(cue)]
    if cues:
        return _after_cue(cues[-1])
    if boxed:
        return _in_boxes(reply, boxed)
    sentences = split_sentences(text := plain(reply))
    if cut_off or not sentences or _CUE.search(reply) or is_plain_refusal(reply):  # any cue was a remark
        return None
    if len(sentences) == 1:
        return Conclusion(sentence=sentences[0], passage=sentences[0])
    if _LETTER_LABEL.fullmatch(f"{sentences[0]}.") and len(sentences) == 2:
        return Conclusion(sentence=text, passage=text)
    if number := _CLOSING_NUMBER.search(reply):
        return Conclusion(sentence=number[1], passage=number[1])
    return None


def without_label(conclusion: Conclusion) -> Conclusion | None:
    """What follows the letter in "C. 72"; None if the answer does not open with a letter."""
    rest, labelled = _LETTER_LABEL.subn("", conclusion.passage)
    return Conclusion(sentence=_first_sentence(rest), passage=rest) if labelled else None


def _declares(cue: re.Match[str]) -> bool:
    before, after = cue.string[: cue.start()][-_REACH:], cue.string[cue.end() :][:_REACH]
    lead = before if "would" not in cue[0] else before + cue[0]
    return not is_someone_elses(before) and not is_hypothetical(lead, after)


def _after_cue(cue: re.Match[str]) -> Conclusion:
    passage = plain(cue.string[cue.end() :])
    sentence = _first_sentence(passage)
    rest = passage.partition(sentence)[2] if sentence else ""
    claims = find_claims(sentence)
    # "Answer: First, the side is 14. Squaring gives 196."
    heads_the_working = claims and not _opens_with_value(claims) and any(map(_is_asserted, find_claims(rest)))
    if heads_the_working or is_withdrawn(rest):
        sentence = passage = ""
    start = sentence_start(cue.string[: cue.start()])
    return Conclusion(sentence=sentence, passage=passage, declaration=cue.string[start:])


def _in_boxes(reply: str, boxed: Sequence[Box]) -> Conclusion:
    """Several boxes on the last line are a hedge, or several parts."""
    last_line = [box for box in boxed if "\n" not in reply[box.end : boxed[-1].start]]
    before, after = reply[: last_line[0].start], reply[boxed[-1].end :]
    earlier = before[: sentence_start(before)]
    is_remark = is_hypothetical(before, after) and (last_line[0] != boxed[0] or _CUE.search(earlier))
    content = "" if is_remark or is_withdrawn(after) else plain(" or ".join(box.content for box in last_line))
    everything = content and plain(" or ".join(box.content for box in boxed))
    return Conclusion(sentence=content, passage=everything, declaration=reply[len(earlier) :])


def _first_sentence(text: str) -> str:
    return next(iter(split_sentences(text)), "")


def _opens_with_value(claims: Sequence[Claim]) -> bool:
    return bool(claims and re.fullmatch(rf"\W*{_ABOUT}", claims[0].lead))


def _is_asserted(claim: Claim) -> bool:
    by_words = _ASSERTS.search(claim.lead) or re.match(" ?is (?:what|the|my|our)", claim.sequel)
    return bool(by_words or claim.continues or re.search("[=≈]", claim.text))


def _is_denied(claim: Claim) -> bool:
    denied = _DENIES.search(claim.lead) or _DENIES_AFTERWARDS.match(claim.sequel)
    return bool(denied) or is_hypothetical(claim.lead, claim.sequel)


def _is_alternative(claim: Claim) -> bool:
    """True of the 7 in "5 or 7" and in "5, 7"."""
    in_list = re.fullmatch(r"[^a-z]*(?:,|;|and|to)[^a-z]*", claim.lead) and not re.search("[=≈]", claim.text)
    return bool(in_list or re.search(r"\bor\b", claim.lead))
