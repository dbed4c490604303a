from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.runners.tasks.mathverse.grading.equivalence import Verdict
from _chartbench.runners.tasks.mathverse.grading.grade import grade_choice, grade_free_form

AREA = r"Area $=78.54 \mathrm{~cm}^{2}$"
DOMAIN_AND_RANGE = r"domain: [-7, 1) and range: (-\infty, 9]"

RIGHT = [
    ("12", "The answer is 12in."),
    ("12", "The answer is 12cm."),
    (r"3\lambda", "λ * 3"),
    ("14", "So the length of the straw, rounded down to the nearest cm, is 14 cm."),
    ("14", "L = √205 ≈ 14.32\n\nThe length is:\n\n14"),
    ("14", "The answer is 14, not 15."),
    ("14", "The answer is not 15 but 14."),
    ("14", "The answer is 15. Wait, I misread the label. The answer is 14."),
    ("14", "x is 14 because the other side is 7."),
    ("14", "Since the other side is 7, x is 14."),
    ("14", "The measure of angle 1 is 14°."),
    ("14", "m∠ABC = 180° - 166° = 14°"),
    ("14", "The area is 2 cm × 7 cm = 14 cm²."),
    ("14", "Final answer: **x = 14.0**"),
    ("14", "The answer is 14!"),
    ("14", "Answer - 14"),
    ("14", "So the height is 14 m.\n\nLet me know if you have 1 more question."),
    ("14", r"\[ x = \boxed{14} \]"),
    ("14", '{"answer": "14"}'),
    ("14", "The answer is:\n- 14 units"),
    ("3", "There are three."),
    ("-2.5", "The slope is −5/2."),
    ("2.5", "It is 2 1/2."),
    ("2.5", "It is 2½."),
    ("12500", "The volume is 12,500 cubic units."),
    ("12500", r"$1.25 \times 10^{4}$"),
    (r"5+3\sqrt{2}", "About 9.2."),
    (r"5+3\sqrt{2}", "The answer is sqrt(18) + 5, or approximately 9.24."),
    (r"5+3\sqrt{2}", "The answer is 9.24 (5 + 3√2)."),
    (r"\frac{2}{3}", "0.67"),
    (r"\frac{2}{3}", r"\dfrac46"),
    ("0.5", r"\sin 30^\circ"),
    ("2:7", "The ratio is 4 : 14."),
    (AREA, "The area of the circle with radius 5 is 78.54 square centimetres (to 2 decimal places)."),
    (AREA, r"A = \pi r^2 = 25\pi \text{ cm}^2"),
    (AREA, "25*pi"),
    (AREA, "78.5398"),
    ("4.2 m", "420 cm"),
    (r"$17 \%$", "0.17"),
    ("N 20° W", "The bearing is 340°T."),
    ("N 20° W", "It lies 20 degrees west of north."),
    ("$7=t$", "t = 7"),
    ("(4,-1)", "The centre is at (4, -1)."),
    ("(4,100)", "(4, 100)"),
    ("(-3,2]", "-3 < x ≤ 2"),
    (r"[2,\infty)", "x >= 2"),
    (r"(-\infty,0) \cup (1,2)", "(1, 2) U (-inf, 0)"),
    ("y=3 x-7", "The line is 6x - 2y = 14."),
    ("y=3 x-7", "f(x) = -7 + 3x"),
    (r"$y-1=\frac{1}{2}(x-4)$", "y = 0.5x - 1"),
    (r"\frac{x^2}{4}+y^2=1", "x² + 4y² = 4"),
    (r"y \geq 4x+1", "4x - y <= -1"),
    ("g(x)=(x-1)^2", "g(x) = x**2 - 2*x + 1"),
    ("f(x)=2|x-5|", "y = |10 - 2x|"),
    (r"2 \cos (3 x)+1", "f(x) = 1 + 2cos(3x)"),
    (r"g(x)=\ln x+2", "g(x) = 2 + ln(x)"),
    (DOMAIN_AND_RANGE, "- Range: (-∞, 9]\n- Domain: -7 ≤ x < 1"),
    ("odd", "So the function is odd."),
    (r"\frac{4}{3}\pi", "The answer is 4/3 π."),
    (r"y=-\frac{5}{2}x+1", "y = -5/2x + 1"),
    (r"y=\frac{1}{2x}", "y = 1/2x"),
    ("2.5", r"\boxed{2\frac{1}{2}}"),
    (r"3\tfrac14", "3.25"),
    (r"\frac{x^2}{2}", r"x^2\frac{1}{2}"),
    ("-2", r"\sqrt[3]{-8}"),
    (r"\frac{\pi}{3}", "The angle is 60°."),
    (r"60^\circ", "The angle is π/3."),
    ("60", "The angle is π/3 radians."),
    (r"40.25^\circ", "The angle is 40°15'."),
    (r"40^{\circ} 15^{\prime}", "40.25 degrees"),
    (r"\frac{1}{3}", "33.3%"),
    (r"\sqrt{2} m", "141.4 cm"),
    ("h = 2 + 4 = 6 cm", "60 mm"),
    (r"y=2\sin(x)", "y = 2sinx"),
]

NOT_RIGHT = [
    ("14", "The answer is 15."),
    ("14", "The answer is -14."),
    ("14", "The answer is 140."),
    ("14", "The answer is 14.3."),
    ("14", "The answer is 14π."),
    ("14", "The answer is 14x."),
    ("14", "The answer is 1/14."),
    ("14", "The answer is ±14."),
    ("14", "The answer is not 14."),
    ("14", "14 is not the answer."),
    ("12.5", "12.55"),
    ("14", "I don't think the answer is 14."),
    ("14", "The answer is 14 or 15."),
    ("14", "The answer is 13, 14, 15."),
    ("14", "It is between 14 and 15."),
    ("14", "It is greater than 14."),
    ("14", "x > 14"),
    ("14", "The answer is 14 million."),
    ("14", r"\boxed{13} \boxed{14}"),
    ("14", "One side is 14, so the answer is 28."),
    ("14", "The answer is 28, because one side is 14."),
    ("14", "14 + 14 = 28"),
    ("14", "The answer is 14. Actually, that is wrong: it is 15."),
    ("2", "Rounded to 2 decimal places, it is 7.25."),
    ("2", "The area is 9 cm^2."),
    ("0.2", "0.24"),
    (r"\frac{1}{3}", "0.3"),
    (r"5+3\sqrt{2}", "9.3"),
    (AREA, "78.55"),
    ("4.2 m", "4.2 cm"),
    ("N 20° W", "N 20° E"),
    ("(4,-1)", "(-1, 4)"),
    ("(-3,2]", "[-3, 2]"),
    ("x=6", "y = 6"),
    ("y=3 x-7", "y = 3x + 7"),
    ("y=3 x-7", "y > 3x - 7"),
    (r"y \geq 4x+1", "y > 4x + 1"),
    (r"y \geq 4x+1", "y ≤ 4x + 1"),
    ("f(x)=2|x-5|", "y = 10 - 2x"),
    (DOMAIN_AND_RANGE, "range: [-7, 1) and domain: (-∞, 9]"),
    (DOMAIN_AND_RANGE, "domain: [-7, 1)"),
    ("odd", "It is neither even nor odd."),
    ("1", r"\boxed{2\frac{1}{2}}"),
    ("3", r"\boxed{3\lambda}"),
    ("3", r"The answer is $3 \varphi$."),
    ("3", "The answer is 3ab."),
    ("4", r"\boxed{\sqrt[4]{2}}"),
    ("2", r"\boxed{\sqrt[4]{2}}"),
    ("2", "The answer is 2 root 3."),
    ("3", "The answer is root 3."),
    ("2", "The answer is 2 cubed."),
    ("5", "The answer is 5 times the radius."),
    ("3", "The answer is 3 out of 4."),
    ("30", "The angle is 30°30'."),
    (r"\pi", "The angle is 90°."),
    (r"\sqrt{2} m", "140.0 cm"),
    ("h = 2 + 4 = 6 cm", "6 m"),
    (r"y=\frac{1}{2}x", "y = 1/(2x)"),
]

HOSTILE = [
    "9^9^9^9^9",
    "9**9**9**9",
    "(10^100)! + 1",
    "99999999999999! = 2",
    "1e999999999",
    "9" * 100_000,
    "(" * 5000 + "1" + ")" * 5000,
    "(" * 140 + "1" + ")" * 140,
    "-" * 290 + "1",
    r"\sqrt{" * 400,
    r"\boxed{" * 400,
    "1/0",
    "1" + " " * 2900 + "?",
    "1" + r"\," * 1400 + "?",
    "1.7e308 + 1.7e308*√(-1)",
    "0^-1",
    "ln(0)",
    "∞ - ∞",
    "(1, 2) U ((3, 4), 5)",
    "|" * 3000,
    "1 " * 500_000,
    "answer is 1, " * 50_000,
]


@pytest.mark.parametrize(("gold", "reply"), RIGHT)
def test_an_equivalent_form_is_right(gold, reply):
    assert grade_free_form(reply, gold).verdict is Verdict.RIGHT


@pytest.mark.parametrize(("gold", "reply"), NOT_RIGHT)
def test_a_changed_denied_or_hedged_answer_is_not_right(gold, reply):
    assert grade_free_form(reply, gold).verdict is not Verdict.RIGHT


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("The answer is 90.", Verdict.WRONG),
        ("With π = 3.14 the answer is 78.5.", Verdict.UNDECIDED),
        ("The answer is 90. Wait, I misread the label. It is 25π.", Verdict.UNDECIDED),
        ("The radius is 5. So the area is 25π.", Verdict.UNDECIDED),
        ("It is twenty-five times pi.", Verdict.UNDECIDED),
    ],
)
def test_only_doubtful_answers_are_left_to_a_judge(reply, verdict):
    assert grade_free_form(reply, AREA).verdict is verdict


def test_a_reply_cut_off_counts_only_if_it_declared_its_answer():
    assert grade_free_form("One side is 14", "14", cut_off=True).verdict is Verdict.UNDECIDED
    assert grade_free_form("The answer is 14. To check,", "14", cut_off=True).verdict is Verdict.RIGHT


@pytest.mark.parametrize(
    ("reply", "gold", "letters", "verdict"),
    [
        ("The answer is C.", "(C)", "C", Verdict.RIGHT),
        ("The answer is A.", "C", "A", Verdict.WRONG),
        ("DE meets AB at D, so the angle is 75 degrees.", "C", "C", Verdict.RIGHT),
        ("DE meets AB at D. So the angle is 75 degrees.", "C", None, Verdict.UNDECIDED),
        ("So x = 3.46.", "B", "B", Verdict.RIGHT),
        ("The angle is 50°.", "C", "A", Verdict.WRONG),
        ("The angle is 51°.", "C", None, Verdict.UNDECIDED),
        ("It cannot be determined.", "D", "D", Verdict.RIGHT),
        ("C", r"75^\circ", "C", Verdict.RIGHT),
        ("The answers are C and A.", "A\nC", "AC", Verdict.RIGHT),
        ("The answer is A.", "A\nC", "A", Verdict.WRONG),
    ],
)
def test_an_option_is_named_by_its_letter_or_its_content(reply, gold, letters, verdict):
    grade = grade_choice(reply, gold, ["50°", "2√{3}", "75°", "It cannot be determined"])
    assert (grade.answer, grade.verdict) == (letters, verdict)


def test_huge_and_malformed_replies_are_graded_from_any_thread():
    with ThreadPoolExecutor(2) as pool:
        verdicts = set(
            pool.map(lambda reply: grade_free_form(f"The answer is {reply}", "7").verdict, HOSTILE)
        )
    assert Verdict.RIGHT not in verdicts


@pytest.mark.parametrize("reply", ["The answer is s\u0131x.", "It is F\u0130VE."])
def test_a_lookalike_of_a_number_word_is_left_to_a_judge(reply):
    assert grade_free_form(reply, "6").verdict is Verdict.UNDECIDED


def test_a_reply_is_never_run_as_code(tmp_path):
    trace = tmp_path / "ran"
    for code in (f"__import__('pathlib').Path('{trace}').touch()", f"open('{trace}', 'w') and 7"):
        grade_free_form(rf"The answer is \boxed{{{code}}}", "7")
    assert not trace.exists()


PIECES = [*"0123()[]{},.^!|-+*/=<x ", r"\frac", r"\sqrt", r"\pi", "sin", "∞", "∪", " cm", "°", " or ", "%"]
FORMULAS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(FORMULAS, FORMULAS)
def test_any_reply_and_gold_get_a_verdict(reply, gold):
    assert grade_free_form(reply, gold).verdict in Verdict
