"""Reads which option a reply chooses. Each mention of a letter gets a stance from the words around it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from _chartbench.prompts.choice import option_letters
from _chartbench.runners.tasks.declarations import (
    ANSWER_CUE,
    is_hypothetical,
    is_someone_elses,
    is_withdrawn,
    sentence_start,
    split_sentences,
)

_HEAD, _TAIL = 4_000, 16_000  # characters read of a longer reply: answers open it or close it
_MENTIONS_READ = 150  # at each end
_REACH = 160  # characters read on each side of a letter
_QUOTABLE = 20  # an option this long is not repeated by chance

_ONE_NOUN = r"(?:option|choice|caption|figure|chart|image|letter|answer)"
_NOUN = rf"{_ONE_NOUN}s?"
_SINGULAR_VERB = r"(?:is|was|has|does|can|would|seems|shows|describes|mentions|refers)(?:n't|not)?\b"
_LETTER = r"(?<![\w'\\/^∠△-])(?<!\w\.)[A-Za-z](?![\w'/^]|-[\w>]|\.\w)"
_JOINT = rf"[)\]]?(?: ?, ?(?:and |or )?| (?:and|or|nor|&) )(?i:{_NOUN} )?[(\[]?"
_MENTION = re.compile(  # "B", "A and C", "B or option C", "A/B"
    rf"{_LETTER}(?:{_JOINT}[A-Z](?![\w']|(?<=I) \w|[)\]]? {_SINGULAR_VERB}))*"
    r"|(?<![\w'])[A-Z](?:/[A-Z])+\b"
)
_TEXT_COMMAND = re.compile(r"\\(?:text\w*|math\w+|mbox) ?\{([^{}]*)\}")
_DECORATION = re.compile(r"\\(?:text\w*|math\w+|left|right)|\\[()\[\]]|[*`$\"“”#]|__|(?<!\w)'|'(?!\w)")
_LATEX_SPACE = re.compile(r"\\[ ,;:!]|\\q?quad|~")
_LABEL_WITHOUT_SPACE = re.compile(  # "C.72", but not "A.M."
    rf"((?:^|[:>{{]|\bis|(?i:{_ONE_NOUN})|[是为选]) *[A-Z])[.、](?![A-Z]\b)(?=[^\s}}])", re.MULTILINE
)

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
    r"(?:\s|[:=>({\[\-–—]|\\boxed|,(?= (?:th\w+,|is))|\b(?:is|are|be|as|would|must|should|will|has to|"
    r"seems to|appears to|therefore|thus|then|clearly|most|likely|probably|definitely|actually|indeed|the|"
    rf"{_NOUN})\b)*+$"
)
_DECLARES = re.compile(  # before the letter: "the answer is", "the best match is"
    rf"(?:{ANSWER_CUE}|\\boxed(?:\{{\w{{2,}}[,:])?|选|\b(?:option|choice|selection|letter|verdict|judge?ment):|"
    rf"\b(?:{_BEST} (?:{_NOUN}|match|one|fit|description|statement)|(?:{_NOUN}|one) (?:that|which) \w+)"
    r"(?! \(?(?-i:[A-Z])\b)(?::|(?>[^.\n:]{0,100}? (?:is|be)\b))|"
    rf"\b(?:my|the) (?:choice|option|pick|guess) (?:is|would be)){_LINK}",
    re.IGNORECASE,
)
_CHOOSES = re.compile(  # "I choose", or a judge's "the reply picks"
    r"(?:^|[.,] |\b(?:I|we|it|reply|model|so)(?:'\w+)? (?:\w+ ){0,2})"
    rf"(?:cho+ses?|selects?|picks?|go(?:ing)? (?:with|for)|say|guess)\b{_LINK}",
    re.IGNORECASE | re.MULTILINE,
)
_ENDS_CHOICE = re.compile(r"[)\]]?(?:[.:;!]|$| …|,? (?:because|since|here))|\) ")  # unlike "C as the origin"
_CONFIRMS = re.compile(  # after the letter: "is correct", "best matches"
    r"[)\]]?(?: \([^()]*\)|\.? …)?,? (?:is|are|must be|would be|seems(?: to be)?|appears to be) "
    r"(?:\w+ly |therefore |thus )?(?:the |my )?"
    rf"(?:{_BEST}(?: (?:{_NOUN}|match|one|fit|description))?|answer|choice)"
    r"(?:[.,:;!]|$| (?:because|since|as|here|for th))|[)\]]? (?:best \w+s|(?:as )?the (?:\w+ )?answer)\b",
    re.IGNORECASE,
)
_LEADS_TO = re.compile(  # "it is", "we arrive at", "which leaves"
    r"(?:(?<!\b[A-Z])[,:]|'s|\b(?:is|be|so|but|hence|thus|therefore|get|got|gives|leaves|matches|like|"
    r"concludes|indicates|names|states|"
    r"(?:arriv|com|came|lead|point|settl|land|correspond|work|end)\w*(?: out| up| us| me)? (?:at|to|on|with)|"
    rf"(?:described|shown) (?:by|in))\b){_LINK}",
    re.IGNORECASE,
)
_NAMES = re.compile(  # "let the base be D", "the midpoint is D"
    r"\b(?:let|label|call|denote|name|write|e\.g|"
    r"(?:mid)?point(?! to)|vertex|apex|corner|cent(?:re|er)|origin)\b",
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
_OFFERS_ANOTHER = re.compile(  # "(or maybe C)", ". 45 or C. 72", ") 30 B) 45 C) 72"
    r"[)}]?,? \(?or\b|[).:] [^.\n]{1,30} or \(?[A-Z][).:] |[).:] .* \(?B[).:] .* \(?C[).:] "
)
_OPENING = re.compile(rf"[-•>\s]*(?:{_NOUN} )?[(\[{{]?", re.IGNORECASE)  # all that precedes a leading letter
_INTRODUCES_OPTION = re.compile(
    r"(?:\b(?:option|choice|caption)|[.\n] ?(?:so,? )?it(?:'s| is| must be)) \(?$", re.IGNORECASE
)
_OTHER_WORDS = re.compile(r"(?:\. (?=[a-z])|[)\]:]+ | [-–—] )(?!(?i:because|since))[A-Za-z]{2}")
_BARE_QUOTE = re.compile(r"(?:(?:the )?(?:correct )?\w+(?: is:?|:)\s)?…\.?", re.IGNORECASE)  # "Answer: …"
_BESIDE_CHINESE = re.compile(r"(?<=[^\x00-\u2fff])(?=[A-Z])|(?<=[A-Z])(?=[^\x00-\u2fff])")  # it has no spaces
_LETTER_ABOVE_ANOTHER = re.compile(  # "A\nC" is one answer of two letters
    r"((?:^|: ?| is | are |\{)[A-Z])\n(?=[A-Z](?:$|[,}<]|\.(?!\w)))", re.MULTILINE
)


class _Stance(Enum):
    DECLARED = auto()  # "the answer is B"
    CONFIRMED = auto()  # "B is correct"
    ALONE = auto()  # a line or a closing sentence that holds only "B"
    LISTED = auto()  # a line that opens with "B)"
    FAVOURED = auto()  # "it is B", "option B matches"
    DISCUSSED = auto()
    REJECTED = auto()


@dataclass(frozen=True, slots=True)
class _Mention:
    letters: str
    stance: _Stance
    hedged: bool  # "B or C"
    before: str
    after: str  # the whole rest of the reply

    @property
    def opens_reply(self) -> bool:
        return self.stance in (_Stance.ALONE, _Stance.LISTED) and not re.search(r"[.\n]", self.before)

    @property
    def heads_working(self) -> bool:
        """Whether words that are not its option follow, and then more: "C: the centre. The radius is 5"."""
        return bool(_OTHER_WORDS.match(self.after)) and len(split_sentences(self.after)) > 1

    @property
    def closes_reply(self) -> bool:
        """A lone letter at the end, or a last sentence such as "It is B" or "That matches option B"."""
        if self.stance is _Stance.ALONE:
            return not split_sentences(self.after)
        named = _INTRODUCES_OPTION.search(self.before)
        return self.stance is _Stance.FAVOURED and bool(named) and len(split_sentences(f"X{self.after}")) == 1


def read_letters(reply: str, options: Sequence[str], *, cut_off: bool = False) -> str | None:
    """The letters, such as "B" or "AC", that the reply declares or that its only sentence chooses.

    `options` are the options' texts, or empty strings. Of a reply that was cut off, only an answer declared
    in words counts, since the rest is deliberation.
    """
    return _read(reply, options, cut_off=cut_off, declared_only=cut_off)


def declared_letters(reply: str, options: Sequence[str]) -> str | None:
    """As `read_letters`, but a sentence such as "The centre is C" chooses nothing."""
    return _read(reply, options, cut_off=False, declared_only=True)


def _read(reply: str, options: Sequence[str], *, cut_off: bool, declared_only: bool) -> str | None:
    if len(reply) > _HEAD + _TAIL:
        reply = f"{reply[:_HEAD]} …\n… {reply[-_TAIL:]}"
    text = _plain(reply)
    offered = option_letters(len(options))
    quoted = []
    for letter, option in zip(offered, map(_plain, options), strict=True):
        # An option has letters and negations of its own.
        if len(option) >= _QUOTABLE and option in text:
            text = text.replace(option, "…")
            quoted.append(letter)
        elif len(option) > 1:
            text = re.sub(rf"(\b{letter}[).:,]+ \(?)(?i:{re.escape(option)})(?!\w)", r"\1…", text)
    if len(quoted) == 1 and _BARE_QUOTE.fullmatch(text):
        return quoted[0]
    mentions = _not_rejected(_mentions(text))
    chosen = _declaration(mentions, cut_off)
    if chosen is None and not declared_only and len(split_sentences(text)) == 1:
        chosen = _only([mention for mention in mentions if mention.stance is _Stance.FAVOURED])
    if chosen is None or chosen.hedged or is_withdrawn(chosen.after):
        return None
    return chosen.letters if set(chosen.letters) <= set(offered) else None


def _plain(text: str) -> str:
    text = _TEXT_COMMAND.sub(r" \1 ", text.translate(str.maketrans("’（）：．", "'():.")))
    text = _LABEL_WITHOUT_SPACE.sub(r"\1. ", _DECORATION.sub("", _LATEX_SPACE.sub(" ", text)))
    text = re.sub(r"[^\S\n]+", " ", _BESIDE_CHINESE.sub(" ", text))
    text = re.sub(r"(?<=[({\[]) | (?=[)}\].,])", "", text)
    text = re.sub(r" ?\n\s*", "\n", text).strip()
    return _LETTER_ABOVE_ANOTHER.sub(r"\1, ", text)


def _not_rejected(mentions: Iterable[_Mention]) -> list[_Mention]:
    kept: list[_Mention] = []
    for mention in mentions:
        if mention.stance is _Stance.REJECTED:
            kept = [earlier for earlier in kept if not set(earlier.letters) & set(mention.letters)]
        elif mention.stance is not _Stance.DISCUSSED:
            kept.append(mention)
    return kept


def _declaration(mentions: Sequence[_Mention], cut_off: bool) -> _Mention | None:
    """A closing lone letter, else the last declaration in words, else an opening or closing choice."""
    lone = _only([mention for mention in mentions if mention.stance is _Stance.ALONE])
    if lone and lone.closes_reply and not cut_off:
        return lone
    firm = [mention for mention in mentions if mention.stance in (_Stance.DECLARED, _Stance.CONFIRMED)]
    if declared := [place for place, mention in enumerate(firm) if mention.stance is _Stance.DECLARED]:
        return _only(firm[declared[-1] :])  # a later "C is correct" may be a correction or a remark
    if cut_off or not mentions:
        return _only(firm)
    first, listed = mentions[0], [mention for mention in mentions if mention.stance is _Stance.LISTED]
    if first.opens_reply and first.stance is _Stance.ALONE:  # a list that follows explains the choice
        return _only([mention for mention in mentions if mention not in listed])
    if first.opens_reply and not listed[1:] and not first.heads_working:
        return _only(mentions)
    return _only(firm) or (_only(mentions) if mentions[-1].closes_reply else None)


def _only(mentions: Sequence[_Mention]) -> _Mention | None:
    """The last mention, if all of them name the same letters."""
    return mentions[-1] if len({mention.letters for mention in mentions}) == 1 else None


def _mentions(text: str) -> Iterator[_Mention]:
    every = list(_MENTION.finditer(text))
    del every[_MENTIONS_READ:-_MENTIONS_READ]
    restated_until = 0
    for found in every:
        before = text[max(0, found.start() - _REACH) : found.start()]
        after = text[found.end() : found.end() + _REACH]
        if not _is_option(found[0], before, after):
            continue
        stance = _stance(before, after)
        if found[0].islower() and stance not in (_Stance.DECLARED, _Stance.ALONE):
            continue  # a variable, or a figure's panel
        if found.start() < restated_until and stance not in (_Stance.DECLARED, _Stance.REJECTED):
            continue  # the A of "D. Both A and C are correct"
        if stance in (_Stance.DECLARED, _Stance.LISTED) and re.match(r"[).:] ", after):
            line = after.partition("\n")[0]
            restated_until = found.end() + 2 + len("".join(split_sentences(line[2:])[:1]))
        letters = "".join(sorted(set(re.findall(r"\b[A-Za-z]\b", found[0].upper()))))
        hedged = bool(re.search(r"\bor\b|/", found[0]) or _OFFERS_ANOTHER.match(after))
        yield _Mention(letters, stance, hedged, before, text[found.end() :])


def _is_option(mention: str, before: str, after: str) -> bool:
    """Whether the letter names an option, and not a point, a variable, an article or a pronoun."""
    if _NAMES_A_POINT.search(before) or re.match(r" ?[=≈<>+](?!/)|\(-?\d+,| [A-Z] ?[=≈]", after):
        return False
    if re.search(rf"\b{_ONE_NOUN} \(?$", before, re.IGNORECASE) and mention.isupper():
        return True
    if re.match(r" is (?:the|an?) ", after) and not _CONFIRMS.match(after.partition("\n")[0]):
        return False  # "C is the centre"
    if mention in ("A", "I"):
        is_word = re.match(r" \w", after) and not _AFTER_A_LETTER.match(after)
        return not is_word and not (mention == "I" and re.match(r" (?:was|can|would|must|should)", after))
    return not mention.islower() or not re.match(r" ?[\w(]", after)


def _stance(before: str, after: str) -> _Stance:
    line_before, line_after = before.rpartition("\n")[2], after.partition("\n")[0]
    if _DENIED_BEFORE.search(line_before) or _DENIED_AFTER.match(line_after):
        return _Stance.REJECTED
    if is_hypothetical(line_before, line_after):
        return _Stance.DISCUSSED
    next_item = re.search(r"\n[-• ]*(?:\w+ )?\(?([A-Z])[).:]", after)
    opens_list = _OPENING.fullmatch(line_before) and next_item and next_item[1] != "A"
    cue = _DECLARES.search(before) or (_ENDS_CHOICE.match(line_after) and _CHOOSES.search(before))
    is_remark = cue and "boxed" not in cue[0] and is_someone_elses(before[: cue.start()])
    if cue and not opens_list:
        return _Stance.DISCUSSED if is_remark else _Stance.DECLARED
    if _CONFIRMS.match(line_after):
        return _Stance.CONFIRMED
    opens_sentence = _OPENING.fullmatch(line_before, sentence_start(line_before))
    if opens_sentence and re.fullmatch(r"[)\]}.:!]*(?: …\.?)?", line_after) and not opens_list:
        return _Stance.ALONE
    if opens_sentence and re.match(r"[)\].:]| [-–—(]|,? (?:because|since|as)\b", line_after):
        return _Stance.LISTED
    return _stance_in_prose(line_before, line_after)


def _stance_in_prose(before: str, after: str) -> _Stance:
    sentence = re.split(r"[.;!](?: |$)| because | since ", after)[0]
    doubted = _DOUBTS.search(re.sub(r"\bnot \(?[A-Z]\b", "", sentence))
    if doubted or _NAMES.search(before, sentence_start(before)):
        return _Stance.DISCUSSED
    concludes = _CLOSES_CLAUSE.match(after) and (_LEADS_TO.search(before) or before.endswith(" ("))
    praises = _PRAISES.search(sentence.partition(",")[0][:40])
    return _Stance.FAVOURED if concludes or praises else _Stance.DISCUSSED
