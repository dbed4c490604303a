"""Finds where a reply states its final answer. It never sees the gold answer."""

import re
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise

from _chartbench.runners.tasks.mathverse.grading.claims import Claim, find_claims
from _chartbench.runners.tasks.mathverse.grading.notation import boxes, plain

_HEAD, _TAIL = 500, 3_000  # characters read of a longer reply
_DECLARATIONS_READ = 5
_SENTENCES_READ = 3  # the last ones with a formula

_DECLARATION = re.compile(
    r"\banswers?\b(?:[^.\n:=]{0,60}? (?:is|are|be)\b ?:?| ?\"? ?[:=>]| - |\n)|答案[是为]?:?", re.IGNORECASE
)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bapprox)(?<!\bsq)(?<!\bi\.e)[.!?] |(?<![:=≈])(?<!\bis)(?<!\bare)\n(?![=≈])"
)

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
_DISOWNS = re.compile(r"(?:(?:n't|\bnot) (?:think|believe|sure)|\bwrong|\bincorrect)\b[^.,;\n]{0,25}$")
_GIVES_REASON = re.compile(r"\W*(?:\w+\W+){0,2}(?:because|since|given|when|where|if|using|assuming)\b")
_CORRECTS = re.compile(
    r"\b(?:wait|actually|correction|sorry|(?:that|this)(?: is|'s| was) (?:wrong|incorrect))\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    sentence: str  # where to look for a value
    words: str  # where to look for an answer in words
    passage: str  # where to look for an answer of several parts
    declared: bool = False  # boxed, or introduced as the answer

    def answers(self) -> list[Claim]:
        """The claim that the sentence asserts, with any offered beside it; all of them if none stands out."""
        claims = [claim for claim in find_claims(self.sentence) if not _is_denied(claim)]
        main = self._main_claim(claims)
        if main is None:
            return claims
        start = end = main
        while start and _is_alternative(claims[start]):
            start -= 1
        while end + 1 < len(claims) and _is_alternative(claims[end + 1]):
            end += 1
        return claims[start : end + 1]

    def _main_claim(self, claims: list[Claim]) -> int | None:
        """The index of the claim after "the answer is", else of the last asserted one that is no reason."""
        opens = self.declared and claims and re.fullmatch(rf"\W*{_ABOUT}", claims[0].lead)
        if opens and not any(claim.continues for claim in claims[1:3]):
            return 0
        asserted = [place for place, claim in enumerate(claims) if _is_asserted(claim)]
        for place, following in pairwise(asserted):
            if _GIVES_REASON.match(claims[following].lead):
                return place
        return max(asserted, default=None)


def find_conclusion(reply: str) -> Conclusion:
    """The last box, else the last declared answer, else the last sentence with a formula in it."""
    if len(reply) > _HEAD + _TAIL:
        opening = reply[:_HEAD].rpartition("\n")[0]
        reply = f"{opening}\n{reply[-_TAIL:]}"
    text = plain(reply)
    boxed = boxes(reply)
    if boxed and not _declared(plain(reply[boxed[-1].end :]), needs_value=True):
        last_line = [box.content for box in boxed if "\n" not in reply[box.end : boxed[-1].start]]
        content = plain(" or ".join(last_line))  # several boxes side by side are a hedge, or several parts
        return Conclusion(sentence=content, words=content, passage=text, declared=True)
    sentences = _SENTENCE_END.split(text)
    in_words = _declared(text, needs_value=False)
    return _declared(text, needs_value=True) or Conclusion(
        sentence=_last_with_value(sentences),
        words=in_words.words if in_words else sentences[-1],
        passage=text,
    )


def _declared(text: str, *, needs_value: bool) -> Conclusion | None:
    for declaration in reversed(list(_DECLARATION.finditer(text))[-_DECLARATIONS_READ:]):
        passage = text[declaration.end() :].lstrip()
        sentence, *later = _SENTENCE_END.split(passage)
        correction = " ".join(dropwhile(lambda each: not _CORRECTS.search(each), later))
        if find_claims(correction):  # "The answer is 15. Wait, it is 14."
            return None
        if _DISOWNS.search(text[: declaration.end()][-80:]):
            sentence = f"not {sentence}"
        if find_claims(sentence) or not needs_value:
            return Conclusion(sentence=sentence, words=sentence, passage=passage, declared=True)
    return None


def _last_with_value(sentences: list[str]) -> str:
    """A closing remark may hold a number too, so of the last few the last that asserts one is taken."""
    recent = list(islice(filter(find_claims, reversed(sentences)), _SENTENCES_READ))
    for sentence in recent:
        claims = find_claims(sentence)
        opens_with_formula = not re.search("[a-z]", claims[0].lead)
        if opens_with_formula or any(_is_asserted(claim) or _is_denied(claim) for claim in claims):
            return sentence
    return recent[0] if recent else ""


def _is_asserted(claim: Claim) -> bool:
    by_words = _ASSERTS.search(claim.lead) or re.match(" ?is (?:what|the|my|our)", claim.sequel)
    return bool(by_words or claim.continues or re.search("[=≈]", claim.text))


def _is_denied(claim: Claim) -> bool:
    return bool(_DENIES.search(claim.lead) or _DENIES_AFTERWARDS.match(claim.sequel))


def _is_alternative(claim: Claim) -> bool:
    """True of the 7 in "5 or 7" and in "5, 7"."""
    in_list = re.fullmatch(r"[^a-z]*(?:,|;|and|to)[^a-z]*", claim.lead) and not re.search("[=≈]", claim.text)
    return bool(in_list or re.search(r"\bor\b", claim.lead))
