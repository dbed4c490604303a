"""The role of a list in a reply, judged by the words that introduce it."""

import re
from enum import Enum, auto
from functools import lru_cache

from .markup import BOX

INTRODUCTION_LENGTH = 300  # characters


class Role(Enum):
    ANSWER = auto()  # under the "values" key, boxed, or called the answer or a correction
    PLAIN = auto()  # nothing says what it is
    RIVAL = auto()  # follows "or", so the reply has not decided
    ASIDE = auto()  # a draft, an example, or the values in another form
    OTHER = auto()  # not values at all: ticks, a range, categories


def _words(alternatives: str) -> re.Pattern[str]:
    """Any of these as a whole word. Chinese has no word boundaries, so only Latin letters bound a word."""
    return re.compile(rf"(?<![a-z])(?:{'|'.join(alternatives.split())})(?![a-z])".replace("_", " "))


_VALUES = _words(
    """values? numbers? readings? estimates? data results? answers? lists? matrix array json output
    heights bars points (?:i|we)_(?:get|read|have) 数值 数据 结果"""
)
_OTHER = _words(
    r"""[xy]?ticks? ranges? spans? scale limits? [xy]lim bounds? intervals? grid_?lines? axis x
    categor(?:y|ies) (?<!data_)(?<!value_)labels? years? months? dates? indices shape legend
    pixels? coordinates? colou?rs? 刻度 范围 类别 年份 横轴"""
)
_DERIVED = _words(
    r"""cumulative totals? sums? differences? averages? means? rounded sorted reversed transposed scaled
    normali[sz]ed (?:in|as)_(?:thousands|millions|billions|fractions|decimals|percent\w*)
    confidences? uncertaint(?:y|ies) errors? index positions? 累计"""
)
_EXAMPLE = _words(r"examples? e\.g\.? like$ instead_of rather_than not\W*$ 例如")
_ALTERNATIVE = _words("if(?!_i_) alternative(?:ly)? 如果")
_DRAFT = _words(
    "draft at_first first_(?:pass|try|attempt|guess|estimates?) initial(?:ly)? earlier previous(?:ly)?"
)
_CORRECTION = _words(
    r"""final(?:ly)? correct(?:ed|ion|ing)? revis\w+ updat\w+ refin\w+ adjust\w+ fix(?:ed)? actually instead
    should_be wait again once_more sorry apolog\w+ oops mistake misread wrong incorrect no(?=,)
    (?:re-?|double.)(?:do|check|read|examin|evaluat|calculat|consider)\w* clos(?:er|ely) better
    more_(?:accurate|precise|careful)\w* second_(?:look|thoughts?) in_full 答案 最终 更正 修正"""
)
_CALLED_ANSWER = re.compile(r"\banswer\b")
_CONCLUSION = _words("so thus therefore hence gives giving 所以 因此")
_OR = re.compile(r"\W*or(?: perhaps| maybe| possibly)?\W*")

_VALUES_KEY = re.compile(r"""(?:(?<!\\)["']values["']|(?:^|[{,\n])\s*+values)\s*+[:=]\s*+["']?\Z""")
_KEY = re.compile(r"""(?:"([^"\n]*+)"|'([^'\n]*+)'|(?<=[{,])\s*+(\w++))\s*+:[\s{]*+\Z|\b(\w++)\s*+=\s*+\Z""")
_CALL = re.compile(r"\w\(\Z|(?a:\w)\Z")  # plt.yticks([0, 5]), or an index: rows[1]
_COMMENT = re.compile(r"(?:(?<![\w:])//[^\n]*+|/\*(?:(?!\*/)[\s\S])*+)\Z")
_DECORATION = re.compile(r"```\w*|[`*$]|\\\[|(?:np|numpy|torch)\.(?:array|tensor)\(\Z")
_CLAUSE_END = re.compile(r"(?<!e\.g)[.!?;]\s|[\n。]|,\s(?=(?:so|and|but|which|therefore|giving)\b)")
# What a clause says beside its subject: "(left to right)", "based on the data labels", "for all years".
_MODIFIER = re.compile(
    r"""\([^()]*+\) | "[^"]*+"
      | \b(?:for|from|across|using|off|by|per|over|on|at|to|against|along|with|in|of|after|given|\w{2,}ing)\b
        (?:(?!\b(?:is|are|were|values?|numbers|i|we)\b)[^,:])*+""",
    re.VERBOSE,
)
_OF_THE_VALUES = re.compile(
    rf"({_OTHER.pattern})[-\s]*+(?:(?:of|in|on|for|has) (?:\w+ ){{0,2}})?{_VALUES.pattern}"
)
_HAS_SUBJECT = re.compile(r"(?<!they)(?<!it)(?<!here) (?:is|are|was|were)\b")
_MENTIONS = re.compile(r"\b(?:see|in|at|to|of|from|between|within|years|categories)\Z")  # as in "see [1]"


def has_values_key(introduction: str) -> bool:
    """Whether the list stands under the key that the prompt asks for."""
    return bool(_VALUES_KEY.search(_undecorated(introduction)))


def speaks_of_values(introduction: str) -> bool:
    return bool(_VALUES.search(_last_clause(_undecorated(introduction))))


def announces_correction(introduction: str) -> bool:
    return bool(_CORRECTION.search(introduction.lower()))


@lru_cache(maxsize=1024)  # a model introduces its answers in few ways
def role_of(introduction: str, *, keyed: bool, answered: bool) -> Role:
    """The role of the list that follows. `answered`: an earlier list was given as the answer."""
    text = _undecorated(introduction)
    if _COMMENT.search(introduction):
        return Role.ASIDE
    if keyed:
        return _keyed_role(_last_clause(_VALUES_KEY.sub("", text)))
    if _CALL.search(text):
        return Role.OTHER
    if key := _KEY.search(text):
        name = next(filter(None, key.groups()), "").replace("_", " ")
        if answered and not (_CORRECTION.search(name) or _CALLED_ANSWER.search(name)):
            return Role.OTHER
        return _unkeyed_role(name, text, answered=answered)
    return _unkeyed_role(_last_clause(text), text, answered=answered)


def _keyed_role(clause: str) -> Role:
    if _OR.fullmatch(clause):
        return Role.RIVAL
    if _EXAMPLE.search(clause) or _is_alternative_or_draft(clause):
        return Role.ASIDE
    return Role.PLAIN if _is_derived(clause) else Role.ANSWER


def _unkeyed_role(clause: str, introduction: str, *, answered: bool) -> Role:
    if _OR.fullmatch(clause):
        return Role.RIVAL
    names_values = bool(_VALUES.search(clause))
    is_mention = _MENTIONS.search(clause) and not names_values and not introduction.rstrip().endswith(":")
    if is_mention or _EXAMPLE.search(clause) or _is_about_something_else(clause):
        return Role.OTHER
    if _is_alternative_or_draft(clause) or _is_derived(clause):
        return Role.ASIDE
    if introduction.rstrip(" \t{").endswith(BOX) or _CALLED_ANSWER.search(clause):
        return Role.ANSWER
    # "So the values are" and "Correction:" speak of the answer. "So the growth is" speaks of the growth.
    if _HAS_SUBJECT.search(clause) and not names_values:
        is_remark = answered and not _CORRECTION.search(introduction.rpartition(clause)[0])
        return Role.ASIDE if is_remark else Role.PLAIN
    corrects = _CORRECTION.search(introduction if names_values or not clause else clause)
    return Role.ANSWER if corrects or _CONCLUSION.search(clause) else Role.PLAIN


def _is_derived(clause: str) -> bool:
    """Whether it is computed from the values. "The final answer, rounded" is still the answer."""
    return bool(_DERIVED.search(clause)) and not (_CORRECTION.search(clause) and _VALUES.search(clause))


def _is_alternative_or_draft(clause: str) -> bool:
    """Whether the reply does not mean it. It does mean the list after "Correcting my earlier list"."""
    return bool(_ALTERNATIVE.search(clause) or (_DRAFT.search(clause) and not _CORRECTION.search(clause)))


def _is_about_something_else(clause: str) -> bool:
    """Whether its last topic is other than the values: "the tick values", not "the values for all years"."""
    subject = _MODIFIER.sub(" ", _OF_THE_VALUES.sub(r"\1", clause))
    others = list(_OTHER.finditer(subject))
    return bool(others) and not _VALUES.search(subject, others[-1].end())


def _undecorated(introduction: str) -> str:
    return _DECORATION.sub("", introduction).lower()


def _last_clause(text: str) -> str:
    return _CLAUSE_END.split(text.rstrip(" \t\n\f{:\"'["))[-1].strip(" \t#>-.{}")
