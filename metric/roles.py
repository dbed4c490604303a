"""The role of a list in a reply, judged by the words that introduce it."""

import re
from enum import Enum, auto
from functools import lru_cache

from .markup import BOX

INTRODUCTION_LENGTH = 300  # characters


class Role(Enum):
    ANSWER = auto()  # under the "values" key, boxed, or called the answer or a correction
    CONCLUSION = auto()  # follows "so" or "gives": the answer, unless another was declared
    PLAIN = auto()  # nothing says what it is
    RIVAL = auto()  # may or may not replace an earlier list, as after "or"
    ASIDE = auto()  # a draft, an example, or the values in another form
    OTHER = auto()  # not values at all: ticks, a range, categories


def _words(alternatives: str) -> re.Pattern[str]:
    """Any of these as a whole word. Chinese has no word boundaries, so only Latin letters bound a word."""
    words = "|".join(alternatives.split()).replace("_", " ")
    at_a_letter = r"(?=[^\W\d])"  # spares a long list of numbers from being tried against each word
    return re.compile(rf"{at_a_letter}(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)


_VALUES = _words(
    """values? numbers? readings? estimates? data results? answers? lists? matrix array json output
    heights bars points (?:i|we)_(?:get|read|have) 数值 数据 结果 估计"""
)
_OTHER = _words(
    r"""[xy]?ticks? ranges? spans? scale limits? [xy]lim bounds? intervals? grid_?lines? axis x
    categor(?:y|ies) (?<!data_)(?<!value_)labels? years? months? dates? indices shape legend pixels?
    coordinates? colou?rs? 刻度 范围 类别 年份 横轴"""
)
_DERIVED = _words(
    r"""cumulative totals? sums? differences? averages? means? rounded nearest integers sorted ranked
    reversed transposed scaled normali[sz]ed
    (?:in|as)_(?:thousands|millions|billions|fractions|decimals|percent\w*) confidences?
    uncertaint(?:y|ies) errors? index positions? 累计 合计 总计 四舍五入 换算"""
)
_EXAMPLE = _words(
    r"""examples? e\.g\.? (?<!s_look_)(?<!looks_)like(?:_this|_so)?$ placeholders? dummy hypothetical
    instead_of rather_than not\W*$ (?:wrong|incorrect|might|may)_answer(?:_is|_would_be)?$ 例如 示例 不是$"""
)
_ALTERNATIVE = _words("if(?!_i_) alternative(?:ly)? 如果")
_DRAFT = _words(
    "draft at_first first_(?:pass|try|attempt|guess|estimates?) initial(?:ly)? earlier previous(?:ly)? 初步"
)
_CORRECTION = _words(
    r"""final(?:ly)? correct(?:ed|ion|ing)? revis\w+ updat\w+ refin\w+ adjust\w+ fix(?:ed)? actually
    instead should_be wait again once_more sorry apolog\w+ oops mistake misread wrong incorrect
    no(?=,) (?:re-?|double.)(?:do|check|read|examin|evaluat|calculat|consider)\w* clos(?:er|ely)
    better_(?:estimate|reading|answer|value)s? more_(?:accurate|precise|careful)\w*
    second_(?:look|thoughts?) in_full 答案 最终 更正 修正 应该是 重新"""
)
_RETRACTION = _words(
    r"""(?<!if_)(?<!any_)(?:that|this|row|list|value|one)(?:'s|_is|_was)_(?:wrong|incorrect)
    (?<!no_)correction(?=:) oops (?<!if_)i_(?:misread|made_an?_(?:mistake|error))
    (?:wait|actually|sorry)\b.{0,100}?should_be(?=_[\d\[]) 看错 更正 (?<!\w)不对(?=\W)"""
)
_SECOND_THOUGHT = _words(
    r"""wait hmm+ hold_on scratch_that actually again on_reflection second_thoughts? revis\w+ updat\w+
    change_(?:that|this|it) (?:(?<=\n)|(?<=\._))but(?!,?_if) 等等"""
)
_CALLED_ANSWER = re.compile(r"\banswer\b")
_CONCLUSION = _words("so thus therefore hence gives giving 所以 因此")
_OR = re.compile(r"\W*or(?: perhaps| maybe| possibly)?\W*")

_VALUES_KEY = re.compile(r"""(?:(?<!\\)["']values["']|(?:^|[{,\n])\s*+values)\s*+[:=]\s*+["']?\Z""")
_KEY = re.compile(
    r"""(?:"([^"\n]*+)"|'([^'\n]*+)'|(?:\{|(?<![^\W\d]),)\s*+(\w++))\s*+:[\s{]*+\Z|\b(\w++)\s*+=\s*+\Z"""
)
_CALL = re.compile(r"\w\(\Z|(?a:\w)\Z")  # plt.yticks([0, 5]), or an index: rows[1]
_COMMENT = re.compile(r"(?:(?<![\w:])//[^\n]*+|/\*(?:(?!\*/)[\s\S])*+)\Z")
_DECORATION = re.compile(r"```\w*|[`*$]|\\\[|(?:np|numpy|torch)\.(?:array|tensor)\(\Z")
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?。]\s*+\Z")
_NEW_SUBJECT = re.compile(r",\s?(?=it\b|they\b|应)")
_CLAUSE_END = re.compile(r"(?<!e\.g)[.!?;]\s|[\n。]|,\s(?=(?:so|and|but|which|therefore|giving)\b)")
# What a clause says beside its subject: "(left to right)", "based on the data labels", "for all years".
_MODIFIER = re.compile(
    r"""\([^()]*+\) | "[^"]*+" | [按各每][^,:的]*+的
      | \b(?:for|(?:ranges?\ )?from|across|using|off|by|per|over|on|at|to|against|along|with|in|of|after
        |given|\w{2,}ing)\b
        (?:(?!\b(?:is|are|were|values?|numbers|i|we)\b)[^,:])*+""",
    re.VERBOSE,
)
_OF_THE_VALUES = re.compile(
    rf"({_OTHER.pattern})[-\s]*+(?:(?:of|in|on|for|has) (?:\w+ ){{0,2}})?{_VALUES.pattern}"
)
_HAS_SUBJECT = re.compile(r"(?<!they)(?<!it)(?<!here) (?:is|are|was|were)\b")
_PREPOSITION = re.compile(r"\b(?:see|in|at|to|for|from|between|within)\Z")
_APPOSITION = re.compile(r"\b(?:years|categories)\Z")


@lru_cache(maxsize=1024)  # a model introduces its answers in few ways
def has_values_key(introduction: str) -> bool:
    """Whether the list stands under the key that the prompt asks for."""
    return bool(_VALUES_KEY.search(_undecorated(introduction)))


def speaks_of_values(introduction: str) -> bool:
    return bool(_VALUES.search(_last_clause(_undecorated(introduction))))


@lru_cache(maxsize=1024)
def announces_correction(introduction: str) -> bool:
    return bool(_CORRECTION.search(introduction))


def retracts(sequel: str) -> bool:
    """Whether the words after an answer admit that it is wrong. "Let me check" admits nothing."""
    return bool(_RETRACTION.search(sequel))


def second_thought_in(text: str, start: int) -> int:
    """Where the reply first reconsiders after `start`, as with "Wait"; or the text's end."""
    found = _SECOND_THOUGHT.search(text, start)
    return found.start() if found else len(text)


@lru_cache(maxsize=1024)
def role_of(introduction: str, *, keyed: bool = False, nested: bool = False, answered: bool = False) -> Role:
    """The role of the list that follows.

    `nested`: it is a list of lists. `answered`: an earlier list was given as the answer.
    """
    text = _undecorated(introduction)
    if _COMMENT.search(introduction):
        return Role.ASIDE
    if not keyed and _CALL.search(text):
        return Role.OTHER
    key = None if keyed else _KEY.search(text)
    clause = _name(key) if key else _last_clause(_VALUES_KEY.sub("", text))
    if key and answered and not (_CORRECTION.search(clause) or _CALLED_ANSWER.search(clause)):
        return Role.OTHER
    if _OR.fullmatch(clause):
        return Role.RIVAL
    if not keyed and _SENTENCE_END.search(text):
        clause = ""  # a finished sentence is about something of its own
    if not keyed and (_EXAMPLE.search(clause) or _is_mention(clause, text) or _has_other_subject(clause)):
        is_set_apart = nested and not key and text.rstrip(" ").endswith("\n")  # as ticks and years never are
        return Role.ASIDE if is_set_apart else Role.OTHER
    if _is_not_meant(clause):
        return Role.ASIDE
    if _DERIVED.search(clause):
        return _derived_role(clause, keyed=keyed, answered=answered)
    if keyed or text.rstrip(" \t{").endswith(BOX) or _CALLED_ANSWER.search(clause):
        return Role.ANSWER
    return _unmarked_role(clause, text, answered=answered)


def _derived_role(clause: str, *, keyed: bool, answered: bool) -> Role:
    """Totals are an aside. "The final values, rounded" are the answer, or cast doubt on an earlier one."""
    if _CORRECTION.search(clause) and _VALUES.search(clause):
        return Role.RIVAL if answered else Role.ANSWER
    return Role.PLAIN if keyed else Role.ASIDE


def _unmarked_role(clause: str, introduction: str, *, answered: bool) -> Role:
    """The answer follows "So the values are" and "Correction:", but not "So the growth is"."""
    names_values = bool(_VALUES.search(clause))
    if _HAS_SUBJECT.search(clause) and not names_values:
        is_remark = answered and not _CORRECTION.search(introduction.rpartition(clause)[0])
        return Role.ASIDE if is_remark else Role.PLAIN
    if _CORRECTION.search(introduction if names_values or not clause else clause):
        return Role.ANSWER
    return Role.CONCLUSION if _CONCLUSION.search(clause) else Role.PLAIN


def _is_not_meant(clause: str) -> bool:
    """An example, an alternative or a draft. The list after "Correcting my earlier list" is meant."""
    is_draft = _DRAFT.search(clause) and not _CORRECTION.search(clause)
    return bool(is_draft or _EXAMPLE.search(clause) or _ALTERNATIVE.search(clause))


def _is_mention(clause: str, introduction: str) -> bool:
    """Whether the list is a mere part of its sentence, as in "see [1]" and "for the years [2019, 2020]"."""
    follows_preposition = _PREPOSITION.search(clause) and not _VALUES.search(clause)
    return not introduction.rstrip().endswith(":") and bool(follows_preposition or _APPOSITION.search(clause))


def _has_other_subject(clause: str) -> bool:
    """Whether its last topic is other than the values: "the tick values", not "the values for all years"."""
    subject = _MODIFIER.sub(" ", _OF_THE_VALUES.sub(r"\1", _NEW_SUBJECT.split(clause)[-1]))
    others = list(_OTHER.finditer(subject))
    return bool(others) and not _VALUES.search(subject, others[-1].end())


def _name(key: re.Match[str]) -> str:
    return next(filter(None, key.groups()), "").replace("_", " ")


def _undecorated(introduction: str) -> str:
    return _DECORATION.sub("", introduction).lower()


def _last_clause(text: str) -> str:
    return _CLAUSE_END.split(text.rstrip(" \t\n\f{:\"'["))[-1].strip(" \t#>-.{}")
