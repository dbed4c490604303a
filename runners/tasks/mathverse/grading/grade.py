"""Grades a reply against a gold answer: a value, several labelled parts, words, or an option."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from _chartbench.prompts.choice import option_letters
from _chartbench.runners.tasks.choice.letters import declared_letters, read_letters
from _chartbench.runners.tasks.mathverse.grading.claims import Claim, find_claims
from _chartbench.runners.tasks.mathverse.grading.conclusion import Conclusion, find_conclusion, without_label
from _chartbench.runners.tasks.mathverse.grading.equivalence import Verdict, all_of, compare, is_exactly
from _chartbench.runners.tasks.mathverse.grading.notation import plain

_UNSEEN_OPTIONS = [""] * 8  # where the options are only in the image
_PART_LABEL = re.compile(r"domain|range|increas|decreas|constant|max|min(?!us)")
_QUALIFIES = re.compile(r"n't\b|\b(?:not|neither|nor|or|cannot|whether|if)\b")
# Words that take part in the calculation, so that the formula beside them is not the whole value.
_OPERATION_BEFORE = re.compile(
    r"\b(?:times|plus|minus|over|twice|root|(?:multiplied|divided) by|(?:half|root|square|power|out) of) ?$"
)
_OPERATION_AFTER = re.compile(
    r" ?(?:times|plus|minus|(?:multiplied|divided) by|root|squared|cubed|to the power|out of|over π|"
    r"hundred|billion|halves|thirds?|quarters|fourths|fifths|tenths)\b"
)
_IS_NUMBER = re.compile(r"-?[\d.]+")
_HEDGES_LETTERS = re.compile(r"\b[A-Z]\)? or \(?[A-Z]\b")
_LONGEST_ANSWER = 200  # characters kept for the report


@dataclass(frozen=True, slots=True)
class Grade:
    verdict: Verdict
    answer: str | None  # what the rules read as the reply's answer


def grade_free_form(reply: str, gold: str, *, cut_off: bool = False) -> Grade:
    conclusion = find_conclusion(reply, cut_off=cut_off)
    return _grade(conclusion, gold) if conclusion else Grade(Verdict.UNDECIDED, None)


def grade_choice(reply: str, gold: str, options: Sequence[str], *, cut_off: bool = False) -> Grade:
    """The reply and the gold may each name an option by its letter or by its content."""
    gold_letters = _chosen(gold, options, cut_off=False)
    if gold_letters is None:
        return grade_free_form(reply, gold, cut_off=cut_off)
    letters = _chosen(reply, options, cut_off=cut_off)
    if letters is None:
        return Grade(Verdict.UNDECIDED, None)
    return Grade(Verdict.RIGHT if letters == gold_letters else Verdict.WRONG, letters)


def _chosen(text: str, options: Sequence[str], *, cut_off: bool) -> str | None:
    """The option that the text names. Its letter and its content must not point to different ones."""
    offered = options or _UNSEEN_OPTIONS
    letters = read_letters(text, offered, cut_off=cut_off)
    conclusion = find_conclusion(text, cut_off=cut_off)
    if conclusion is None:
        return letters
    if restated := without_label(conclusion):
        return letters if _option_repeated(restated, options) in (None, letters) else None
    declared = declared_letters(conclusion.declaration or text, offered)
    repeated = _option_repeated(conclusion, options)
    if repeated and len(_compact(conclusion.sentence)) > 1:  # the letters of "Both A and C" choose nothing
        return repeated if not letters or letters == repeated or letters[0] in conclusion.sentence else None
    if declared and re.match(r"\W*[A-Z]\b", conclusion.sentence):
        return letters  # any value that follows is part of the reason
    if content := repeated or _option_stated(conclusion, options):
        agrees = letters in (None, content) and not _HEDGES_LETTERS.search(conclusion.sentence)
        return content if agrees else None
    gives_other_answer = conclusion.declaration or (conclusion.answers() and _has_values(options))
    return letters if declared or not gives_other_answer else None


def _has_values(options: Sequence[str]) -> bool:
    return any(find_claims(plain(option)) for option in options)


def _lettered(options: Sequence[str]) -> dict[str, str]:
    """By letter, without the options that are in the image and have only their letter for a text."""
    pairs = zip(option_letters(len(options)), options, strict=True)
    return {letter: option for letter, option in pairs if option.strip("(). ") != letter}


def _option_repeated(conclusion: Conclusion, options: Sequence[str]) -> str | None:
    """The option whose text is the whole answer."""
    answer = _compact(conclusion.sentence)
    return _only(
        [
            letter
            for letter, option in _lettered(options).items()
            if answer and _compact(plain(option)) == answer
        ]
    )


def _option_stated(conclusion: Conclusion, options: Sequence[str]) -> str | None:
    lettered = _lettered(options)
    if repeated := _only(
        [letter for letter, option in lettered.items() if _ends_with(conclusion.sentence, option)]
    ):
        return repeated
    fitting = [letter for letter, option in lettered.items() if _states(conclusion, option)]
    # π fits both π and 3.14
    return _only(fitting) or _only(
        [letter for letter in fitting if _states_exactly(conclusion, lettered[letter])]
    )


def _only(letters: Sequence[str]) -> str | None:
    return letters[0] if len(letters) == 1 else None


def _compact(text: str) -> str:
    return re.sub(r"[\s{}]|\.$", "", text).casefold()


def _states_exactly(conclusion: Conclusion, option: str) -> bool:
    return any(
        is_exactly(claim, part) for claim in conclusion.answers() for part in find_claims(plain(option))
    )


def _ends_with(sentence: str, option: str) -> bool:
    """Whether the answer repeats an option that is in words."""
    if not re.search(r"[^\W\d]{3}", plain(option)):
        return False
    return bool(re.search(rf"(?:^|\bis |\bthat ){re.escape(_words(option))}$", _words(sentence)))


def _states(conclusion: Conclusion, option: str) -> bool:
    """One shared number does not make two sentences the same."""
    if re.fullmatch("[A-Za-z]", plain(option)):
        return False  # it may be an article or a variable
    is_sentence = len(re.findall("[a-z]{3,}", plain(option))) > 2
    verdict = _compare_words(conclusion, option) if is_sentence else _grade(conclusion, option).verdict
    return verdict is Verdict.RIGHT


def _grade(conclusion: Conclusion, gold: str) -> Grade:
    parts = _distinct(find_claims(plain(gold)))
    if not parts:
        return Grade(_compare_words(conclusion, gold), conclusion.sentence[:_LONGEST_ANSWER] or None)
    if len(parts) == 1:
        claims = conclusion.answers()
        verdict = _compare_single(claims, parts[0], conclusion)
    else:
        claims = find_claims(conclusion.passage)
        if not any(_IS_NUMBER.fullmatch(part.text) for part in parts):  # then a number is only a remark
            claims = [claim for claim in claims if not _IS_NUMBER.fullmatch(claim.text)]
        claims = claims[-len(parts) :]
        verdict = _compare_several(claims, parts)
    return Grade(verdict, ", ".join(claim.text for claim in claims)[:_LONGEST_ANSWER] or None)


def _distinct(parts: list[Claim]) -> list[Claim]:
    """A gold answer that gives one value twice, or in two forms, has one part."""
    labelled = any(_PART_LABEL.search(part.lead) for part in parts)
    repeated = not labelled and all(compare(part, parts[0]) is Verdict.RIGHT for part in parts[1:])
    return parts[:1] if repeated else parts


def _compare_single(claims: Sequence[Claim], gold: Claim, conclusion: Conclusion) -> Verdict:
    if any(_OPERATION_BEFORE.search(claim.lead) or _OPERATION_AFTER.match(claim.sequel) for claim in claims):
        return Verdict.UNDECIDED
    verdicts = [compare(claim, gold) for claim in claims]
    if Verdict.RIGHT in verdicts:
        right = claims[verdicts.index(Verdict.RIGHT)]
        restated = all(Verdict.RIGHT in (compare(claim, right), compare(right, claim)) for claim in claims)
        return Verdict.RIGHT if restated else Verdict.UNDECIDED
    # Where the sentence holds the gold value too, the rules may have taken a remark for the answer.
    gold_is_nearby = any(compare(claim, gold) is Verdict.RIGHT for claim in find_claims(conclusion.sentence))
    return Verdict.WRONG if set(verdicts) == {Verdict.WRONG} and not gold_is_nearby else Verdict.UNDECIDED


def _compare_several(claims: Sequence[Claim], parts: Sequence[Claim]) -> Verdict:
    """Labelled parts, such as a domain and a range, may come in any order."""
    if len(claims) != len(parts):
        return Verdict.UNDECIDED
    labels, gold_labels = [_label(claim) for claim in claims], [_label(part) for part in parts]
    if any(labels) and any(gold_labels):
        if sorted(labels) != sorted(gold_labels):
            return Verdict.UNDECIDED
        return all_of(map(compare, sorted(claims, key=_label), sorted(parts, key=_label)))
    in_order = all_of(map(compare, claims, parts))
    return Verdict.RIGHT if in_order is Verdict.RIGHT else Verdict.UNDECIDED


def _label(claim: Claim) -> str:
    return str(labels[-1]) if (labels := _PART_LABEL.findall(claim.lead)) else ""


def _compare_words(conclusion: Conclusion, gold: str) -> Verdict:
    """Never wrong, since other words may mean the same."""
    sentence, words = _words(conclusion.sentence), _words(gold)
    rest, found = re.subn(rf"(?<!\S){re.escape(words)}(?!\S)(?! though| if)", "", sentence)
    return Verdict.RIGHT if words and found and not _QUALIFIES.search(rest) else Verdict.UNDECIDED


def _words(text: str) -> str:
    """In lower case and without punctuation."""
    return " ".join(re.findall(r"[\w']+|[-+=<>≤≥]", plain(text).lower()))
