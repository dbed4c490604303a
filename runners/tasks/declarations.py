"""When a reply counts as declaring its answer, be that a letter or a value.

A verdict by rule never reaches a judge. So the rules read only a declared answer, or a reply of one sentence.
"""

import re

# "The answer is", "**Answer:**", "<answer>" or a heading. "Answer (A) uses the radius" declares nothing.
ANSWER_CUE = (
    r"(?:答案[是为]?[:：]?|(?<![/a-z])ans(?:wers?)?(?![a-z])(?:"
    r"[*_\"} ]{0,4}(?:[:：=>\n]|[-–—] )|"
    r"(?!(?: choice| option)? \W*(?-i:[A-Z]\b|\d)| choices)"
    r"(?>[^.\n:=]{0,60}?(?<!not)(?<!n't) (?:is|are|be)\b)(?! not \(?(?-i:[A-Z])\b) ?:?))"
)

_SENTENCE_END = re.compile(
    r"(?<!\bapprox)(?<!\bsq)(?<!\bi\.e)(?<!\be\.g)(?<!\bvs)(?<!\bFig)(?<!\.\.)[.!?][*\"]{0,2}\s+|。\s*|"
    # A line break, unless the line leads into the next, or the next gives a further part of the answer.
    r"(?<![:=≈\s])(?<!\bis)(?<!\bare) *\n\s*+(?![=≈]|[-*• ]*(?i:range|domain|increas|decreas|constant))"
)
_COURTESY = re.compile(r"\W*(?:(?:I )?hope th|(?:please )?let me know|feel free)", re.IGNORECASE)
_NOT_OWN = re.compile(
    r"\b(?:an?|another|other|this|that|each|their|next|second|wrong|incorrect|"
    r"(?:explanation|reason\w*) (?:of|for) the)"
    r"(?: (?!the\b|my\b|our\b|correct\b|final\b)\w+){0,2} $",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(
    r"(?:\b(?:if|whether|suppose|assum\w+|(?:might|may) (?:say|choose|pick|think|seem)|tempt\w+|at first|"
    r"initially|such as|doubt)|(?:n't|not) (?:think|believe|sure))\b[^.,;:\n]*$",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|had|were|otherwise)\b", re.IGNORECASE)
_WITHDRAWS = re.compile(
    r"(?:[.!?\n…—]|\bbut)[\s*]*(?:wait|actually|correction|sorry|oops|hmm|no,|on second thought)|"
    r"[.\n] *(?-i:Or)\b|\bre-?(?:check|comput|calculat|consider)|"
    r"\b(?:that|this)(?: is|'s| was) (?:wrong|incorrect|a mistake)|"
    r"\b(?:none|neither) of (?:the(?:m|se)|"
    r"the (?:\w+ )?(?<!other )(?<!remaining )(?:option|choice|answer|caption))|"
    r"\bno (?:option|choice|caption)\b|\bnot (?:among|one of|in) the (?:\w+ )?(?:option|choice)|"
    r"\banswer(?: is|:)\W*(?:none|no|neither|not(?! \(?[A-Z]\b)|cannot)\b|\\boxed\W*(?:text\W*)?none",
    re.IGNORECASE,
)


def split_sentences(text: str) -> list[str]:
    """The sentences, without courtesies such as "I hope this helps"."""
    return [
        each for each in _SENTENCE_END.split(text) if re.search(r"\w", each) and not _COURTESY.match(each)
    ]


def sentence_start(text: str) -> int:
    """Where the last, unfinished sentence of the text starts."""
    return max((end.end() for end in _SENTENCE_END.finditer(text)), default=0)


def is_someone_elses(before_cue: str) -> bool:
    """Whether the words before "answer is" make it a remark, as in "A common wrong answer is"."""
    return bool(_NOT_OWN.search(before_cue[-60:]))


def is_hypothetical(before: str, after: str) -> bool:
    """Whether the answer between these texts is only supposed, as in "It would be B if x were 2"."""
    before = before[sentence_start(before) :]
    sentence = before + re.split(r"[.;\n](?!\d)", after)[0]
    return bool(
        _SUPPOSES.search(before) or (re.search(r"\bwould\b", sentence) and _CONDITION.search(sentence))
    )


def is_withdrawn(after: str) -> bool:
    """Whether the text after an answer takes it back, or says that no option fits."""
    return bool(_WITHDRAWS.search(after))
