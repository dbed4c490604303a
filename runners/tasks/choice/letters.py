"""Which option a reply chooses. Each mention of a letter gets a stance from the words around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from _chartbench.prompts.choice import option_letters

_HEAD, _TAIL = 4_000, 16_000  # characters read of a longer reply: answers open it or close it
_MENTIONS_READ = 150  # at each end
_REACH = 160  # characters read on each side of a letter
_QUOTABLE = 20  # an option this long is not repeated by chance

_ONE_NOUN = r"(?:option|choice|caption|figure|chart|image|letter|answer)"
_NOUN = rf"{_ONE_NOUN}s?"
_SINGULAR_VERB = r"(?:is|was|has|does|can|would|seems|shows|describes|mentions|refers)(?:n't|not)?\b"
_LETTER = r"(?<![\w'\\/^∠△-])(?<!\w\.)[A-Za-z](?![\w'/^]|-\w|\.\w)"
_JOINT = rf"[)\]]?(?: ?, ?(?:and |or )?| (?:and|or|nor|&) )(?i:{_NOUN} )?[(\[]?"
_MENTION = re.compile(  # "B", "A and C", "B or option C", "A/B"
    rf"{_LETTER}(?:{_JOINT}[A-Z](?![\w']|(?<=I) \w|[)\]]? {_SINGULAR_VERB}))*"
    r"|(?<![\w'])[A-Z](?:/[A-Z])+\b"
)
_DECORATION = re.compile(r"\\(?:text\w*|math\w+|left|right)|\\[()\[\]]|[*`$\"“”#]|__|(?<!\w)'|'(?!\w)")

# What follows the letter A or I, and never the article or the pronoun.
_AFTER_A_LETTER = re.compile(
    rf" (?:{_SINGULAR_VERB}|(?:and|or|because|as|since|given|which|with|for|but|here|due|based|in|at|from|"
    r"matches|fits|appears|should|must|best \w+s|\w+ly \w+s)\b)"
)
_NAMES_A_POINT = re.compile(
    r"\b(?:points?|angle|vertex|line|circle|side|panel|axis|arc|plan|type|vitamin) \(?$", re.IGNORECASE
)

_BEST = r"(?:correct|right|best|final|closest|matching|most \w+)"
_LINK = (  # what may stand between a cue and its letter
    r"(?:\s|[:=>({\[\-–—]|,(?= (?:th\w+,|is))|\b(?:is|are|be|as|would|must|should|will|has to|seems to|"
    r"appears to|therefore|thus|then|clearly|most|likely|probably|definitely|actually|indeed|the|"
    rf"{_NOUN})\b)*+$"
)
_DECLARES = re.compile(  # before the letter: "the answer is", "I choose"
    r"(?:\banswers?\b(?:[^.\n:]{0,80} (?:is|be)\b)?|\\boxed|答案[是为]?：?|选|"
    rf"\b{_BEST} (?:{_NOUN}|match|one|fit|description)\b(?:[^.\n:]{{0,80}} (?:is|be)\b)?|"
    rf"\b(?:{_NOUN}|one) (?:that|which) [^.\n:]{{0,100}} is\b|"
    r"\b(?:my|the) (?:choice|option|pick|guess)\b|\b(?:option|choice|selection|letter):|"
    rf"\b(?:choose|chose|select|pick|go(?:ing)? (?:with|for)|say|guess)\b){_LINK}",
    re.IGNORECASE,
)
_CONFIRMS = re.compile(  # after the letter: "is correct", "best matches"
    r"[)\]]?(?: \([^()]*\))?,? (?:is|are|must be|would be|seems(?: to be)?|appears to be) "
    rf"(?:\w+ly |therefore |thus )?(?:the |my )?(?:{_BEST}|answer|one|choice|solution|result|what)\b"
    r"|[)\]]? (?:best \w+s|(?:as )?the (?:\w+ )?answer)\b",
    re.IGNORECASE,
)
_LEADS_TO = re.compile(  # "we arrive at", "it corresponds to"
    r"\b(?:(?:arriv|com|came|lead|point|settl|land|correspond|work|end)\w*(?: out| up| us| me)? "
    rf"(?:at|to|on|with)|described (?:by|in)){_LINK}",
    re.IGNORECASE,
)
_TALKS_ABOUT = re.compile(  # "it meets the circle at D", "consider option D"
    r"(?:\b(?:at|on|to|from|of|and|or|through|in|about|between|with|for|by|like|e\.g\.,?|such as|"
    rf"(?:consider|check|examin|tak|try|connect|join|mention)\w*)|(?-i:\b[A-Z]),?) (?:{_NOUN} )?\(?$",
    re.IGNORECASE,
)
_CLOSES_CLAUSE = re.compile(
    r"[)\]]?(?:[.,;!]|$| \(| …| (?:because|since|as|after|here|from|for|in|based)\b)|\) |: \W*\d"
)
_PRAISES = re.compile(
    r"\b(?:match(?:es)?|fits?|correct(?:ly)?|accurately|corresponds|agrees)\b", re.IGNORECASE
)
_DOUBTS = re.compile(
    r"n't\b|\b(?:not|no|none|never|cannot|neither|wrong|incorrect|unlikely|fails?|ruled? out|eliminated?|"
    r"but|however|although|if|whether|might|may|could|tempting)\b|\?",
    re.IGNORECASE,
)
_DENIED_BEFORE = re.compile(  # "it is not", "rather than", "we rule out"
    r"(?:n't|\b(?:not|cannot|never|neither|nor|than|instead of|unlike|except|rul\w+ out|eliminat\w+|"
    rf"reject\w*|exclud\w+|wrong|incorrect)\b)(?: (?:choose|pick|select|say|go with|match))?{_LINK}",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(  # "is wrong", "does not match", ", but that fails"
    r"[)\]]?(?:,? (?:but|which|however,?)(?: that| this| it)?|[:.?]? (?:but )?(?:that|this|it)| ?[-–—:])? ?"
    r"(?:(?:is|are|was|'s|can|would|seems|does(?=(?:n't| not) (?:match|fit|correspond|agree))) ?)?"
    r"(?:be |also |\w+ly )?(?:n't|not(?! (?:\w+ )?\(?(?-i:[A-Z])\b| only)|"
    r"wrong|incorrect|unlikely|ruled out|eliminated|fails)\b|\)?\?",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(  # "if it were", "one might say"
    r"(?:\b(?:if|whether|suppose|assum\w+|(?:might|may) (?:say|choose|pick|think|seem)|tempt\w+|at first|"
    r"initially|such as|doubt)|(?:n't|not) (?:think|believe))\b[^.,;:\n]*$",
    re.IGNORECASE,
)
_BARE_QUOTE = re.compile(r"(?:(?:the )?(?:correct )?\w+(?: is:?|:)\s)?…\.?", re.IGNORECASE)  # "Answer: …"
_BESIDE_CHINESE = re.compile(r"(?<=[^\x00-\u2fff])(?=[A-Z])|(?<=[A-Z])(?=[^\x00-\u2fff])")  # it has no spaces
_LETTER_ABOVE_ANOTHER = re.compile(  # "A\nC" is one answer of two letters
    r"((?:^|: ?| is | are |\{)[A-Z])\n(?=[A-Z](?:$|[,}<]|\.(?!\w)))", re.MULTILINE
)


class _Stance(Enum):
    DECLARED = auto()  # "the answer is B"
    ALONE = auto()  # a line that holds only "B"
    LISTED = auto()  # a line that opens with "B)"
    DOUBTED = auto()  # such a line, which goes on to object
    FAVOURED = auto()  # "option B matches"
    DISCUSSED = auto()
    REJECTED = auto()


@dataclass(frozen=True, slots=True)
class _Mention:
    letters: str
    stance: _Stance
    hedged: bool  # "B or C"


def read_letters(reply: str, options: Sequence[str], *, cut_off: bool = False) -> str | None:
    """The chosen letters in order, such as "B" or "AC"; None where the reply does not clearly choose.

    `options` are the options' texts, or empty strings. Of a reply that was cut off, only a declared
    answer counts, since the rest is deliberation.
    """
    if len(reply) > _HEAD + _TAIL:
        reply = f"{reply[:_HEAD]} …\n… {reply[-_TAIL:]}"
    text = _plain(reply)
    quoted = []
    for letter, option in zip(option_letters(len(options)), map(_plain, options), strict=True):
        if len(option) >= _QUOTABLE and option in text:
            text = text.replace(option, "…")  # a caption has letters and negations of its own
            quoted.append(letter)
    if len(quoted) == 1 and _BARE_QUOTE.fullmatch(text):
        return quoted[0]
    chosen = _choose(list(_mentions(text)), cut_off)
    if chosen is None or chosen.hedged or not set(chosen.letters) <= set(option_letters(len(options))):
        return None
    return chosen.letters


def _plain(text: str) -> str:
    text = _DECORATION.sub("", text.replace("’", "'").replace("（", "(").replace("）", ")"))
    text = re.sub(r"[^\S\n]+", " ", _BESIDE_CHINESE.sub(" ", text))
    text = re.sub(r" ?\n\s*", "\n", text).strip()
    return _LETTER_ABOVE_ANOTHER.sub(r"\1, ", text)


def _choose(mentions: Sequence[_Mention], cut_off: bool) -> _Mention | None:
    """A closing lone letter, else the last declaration, else the only one of the firmest stance."""
    standing: list[_Mention] = []
    for mention in mentions:
        if mention.stance is _Stance.REJECTED:
            standing = [earlier for earlier in standing if not set(earlier.letters) & set(mention.letters)]
        else:
            standing.append(mention)
    if not cut_off and standing and standing[-1].stance is _Stance.ALONE:
        lone = {mention.letters for mention in standing if mention.stance is _Stance.ALONE}
        if len(lone) == 1:
            return standing[-1]
    if declared := [mention for mention in standing if mention.stance is _Stance.DECLARED]:
        return declared[-1]
    if cut_off:
        return None
    for stances in ([_Stance.ALONE], [_Stance.FAVOURED], [_Stance.LISTED, _Stance.DOUBTED]):
        alike = [mention for mention in standing if mention.stance in stances]
        if len({mention.letters for mention in alike}) == 1 and alike[-1].stance is not _Stance.DOUBTED:
            return alike[-1]
    return None


def _mentions(text: str) -> Iterator[_Mention]:
    every = list(_MENTION.finditer(text))
    del every[_MENTIONS_READ:-_MENTIONS_READ]
    for found in every:
        before = text[max(0, found.start() - _REACH) : found.start()]
        after = text[found.end() : found.end() + _REACH]
        if not _is_option(found[0], before, after):
            continue
        stance = _stance(before, after)
        if found[0].islower() and stance not in (_Stance.DECLARED, _Stance.ALONE):
            continue  # a variable, or a figure's panel
        letters = "".join(sorted(set(re.findall(r"\b[A-Za-z]\b", found[0].upper()))))
        hedged = bool(
            re.search(r"\bor\b|/", found[0]) or re.match(r"\)?,? \(?or\b[^.\n]{0,20}\b[A-Z]\b", after)
        )
        yield _Mention(letters, stance, hedged)


def _is_option(mention: str, before: str, after: str) -> bool:
    """Whether the letter names an option, and not a point, a variable, an article or a pronoun."""
    if _NAMES_A_POINT.search(before) or re.match(r" ?[=≈<>+](?!/)| [A-Z] ?[=≈]", after):
        return False
    if re.search(rf"\b{_ONE_NOUN} \(?$", before, re.IGNORECASE) and mention.isupper():
        return True
    if mention in ("A", "I"):
        is_word = re.match(r" \w", after) and not _AFTER_A_LETTER.match(after)
        return not is_word and not (mention == "I" and re.match(r" (?:was|can|would|must|should)", after))
    return not mention.islower() or not re.match(r" ?[\w(]", after)


def _stance(before: str, after: str) -> _Stance:
    line_before, line_after = before.rpartition("\n")[2], after.partition("\n")[0]
    if _DENIED_BEFORE.search(line_before) or _DENIED_AFTER.match(line_after):
        return _Stance.REJECTED
    if _SUPPOSED.search(line_before):
        return _Stance.DISCUSSED
    opens_line = re.fullmatch(rf"[-•>\s]*(?:{_NOUN} )?[(\[{{]?", line_before, re.IGNORECASE)
    opens_list = opens_line and re.search(r"\n[-• ]*(?:\w+ )?\(?[A-Z][).:]", after)
    if _CONFIRMS.match(line_after) or (_DECLARES.search(before) and not opens_list):
        return _Stance.DECLARED
    if opens_line and re.fullmatch(r"[)\]}.:!]*(?: …\.?)?", line_after) and not opens_list:
        return _Stance.ALONE
    if opens_line and re.match(r"[)\].:,]| [-–—(]| because", line_after):
        return _Stance.DOUBTED if "\n" in before and _DOUBTS.search(line_after) else _Stance.LISTED
    return _stance_in_prose(line_before, line_after)


def _stance_in_prose(before: str, after: str) -> _Stance:
    sentence = re.split(r"[.;!](?: |$)| because | since ", after)[0]
    if _DOUBTS.search(re.sub(r"\bnot \(?[A-Z]\b", "", sentence)):
        return _Stance.DISCUSSED
    concludes = _CLOSES_CLAUSE.match(after) and (_LEADS_TO.search(before) or not _TALKS_ABOUT.search(before))
    praises = _PRAISES.search(sentence.partition(",")[0][:40])
    return _Stance.FAVOURED if concludes or praises else _Stance.DISCUSSED
