import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _chartbench.runners.tasks.choice.letters import read_letters

FIVE = [""] * 5

CHOOSES_B = [
    "B",
    "b",
    " (B). ",
    "**B**",
    "[B]",
    "B) Loss against epochs",
    "B. The accuracy does not improve with depth.",
    "B: 60°",
    "B, because the curve falls.",
    "Option B",
    "B\n\nA bar chart would not have a legend like this.",
    "Answer: B",
    "ANSWER: b",
    "**Answer:** B",
    "Final answer:\n\n**B**",
    "The answer is (b).",
    "The answer is B because it names the axes.",
    "The answer is: 'B'",
    "The answer to the question is B.",
    "The answer, therefore, is B.",
    "The correct option letter is B.",
    "Therefore, the correct answer is option B.",
    "The caption that best matches the figure is B.",
    "The figure which best matches the caption is Figure B.",
    r"So $\boxed{\text{B}}$",
    r"\[ \boxed{\textbf{(B) } 60} \]",
    '{"answer": "B"}',
    "<answer>B</answer>",
    "答案是B。",
    "I would choose B.",
    "I'll go with option B here.",
    "I think it's B.",
    "Based on the figure, B.",
    "After working through it, we arrive at B",
    "I get B, not C.",
    "It is B, since the others do not fit.",
    "That makes B the answer.",
    "Although A looks plausible, B fits better.",
    "I cannot see the image, but my guess is B.",
    "B is correct.",
    "Option B is the best match.",
    "Caption B best describes the figure.",
    "A good match is B.",
    "A line plot is shown, so B.",
    "A line plot is shown. B.",
    "The angle is 60°, which corresponds to option B.",
    "The angle is 60° (B).",
    "Option A is wrong. Option C does not fit. Option B matches the axes.",
    "It is not A; the answer is B.",
    "Not A, but B.",
    "The answer is B, not C.",
    "The answer is B not C.",
    "The answer is B rather than A.",
    "The answer is B, and A is wrong.",
    "The answer is B. A is about speed, and option C is incorrect.",
    "The answer is B, a plot of the loss.",
    "The answer is B, I think.",
    "At first the answer seems to be A, but on reflection the answer is B.",
    "The answer is A. Wait, that is the legend. The answer is B.",
    "The answer is B. If the axis were logarithmic, the answer would be B too.",
    "The answer is B. One might say C.",
    "A) talks of speed\nB) talks of loss\nC) talks of size\n\nB",
    "Let me check each answer:\nA) no\nB) This one.\nC) no\nSo the answer is B",
    "In triangle ABC, angle A is 80 and point C lies on D E. So the answer is B.",
    "We can rule out A, C, D and E, which leaves B.",
]

CHOOSES_NOTHING = [
    "",
    "A bar chart with five bars.",
    "A figure like this is hard to read.",
    "The answer is a line chart.",
    "Answer: A comparison of two methods.",
    "I'm sorry, I can't help with that.",
    "I cannot determine whether the answer is A or B.",
    "Option A is wrong.",
    "Option C mentions accuracy, but the figure shows loss.",
    "Option C discusses accuracy.",
    "Let's look at option C.",
    "The first candidate is A. It does not match the axes.",
    "Option A: this does not match the figure.",
    "The chord meets the circle at D.",
    "C is not the answer.",
    "The answer is not C.",
    "I don't think the answer is C.",
    "I would not choose C.",
    "The wrong answer is C.",
    "Is the answer C? I cannot tell.",
    "The answer is C. No, C is wrong.",
    "If C is correct, the axis must be logarithmic.",
    "The answer is A or B.",
    "Answer: A/B",
    "The answer is B (or maybe C).",
    "Neither A nor B is correct.",
    "A) one\nB) two\nC) three\nD) four\nE) five",
    "A) This is wrong.",
    "The answer is F.",
    "The answer is C = 40.84",
    "The answer is the x-coordinate of point B.",
    "Panel (a) shows the loss and (b) the accuracy.",
    "Please answer with a letter, e.g., A, B, C, D.",
    "None of the options is correct.",
    "The answer is N/A.",
]


@pytest.mark.parametrize("reply", CHOOSES_B)
def test_a_choice_is_read_however_it_is_worded(reply):
    assert read_letters(reply, FIVE) == "B"


@pytest.mark.parametrize("reply", CHOOSES_NOTHING)
def test_articles_rejections_hedges_and_refusals_are_not_answers(reply):
    assert read_letters(reply, FIVE) is None


@pytest.mark.parametrize(
    "reply",
    ["A", "A.", "A) A bar chart", "A is correct.", "The answer is A because it fits.", "Option A matches."],
)
def test_the_letter_a_is_told_from_the_article(reply):
    assert read_letters(reply, FIVE) == "A"


def test_the_letter_i_is_told_from_the_pronoun():
    assert read_letters("I think the answer is I.", [""] * 10) == "I"
    assert read_letters("Answer: I can't tell.", [""] * 10) is None


@pytest.mark.parametrize(
    "reply", ["The answers are C and A.", "A, C", "Answer: A\nC", "(A) and (C) are correct"]
)
def test_several_letters_come_in_order(reply):
    assert read_letters(reply, FIVE) == "AC"


def test_words_of_a_quoted_option_are_not_the_models_own():
    options = ["Loss against the number of epochs.", "Not all models converge; the best one is A."]
    assert read_letters(f"B) {options[1]}", options) == "B"
    assert read_letters(options[1], options) == "B"


def test_a_reply_cut_off_counts_only_if_it_declared_its_answer():
    assert read_letters("Option A matches the axes, and", FIVE, cut_off=True) is None
    assert read_letters("The answer is A. To see why,", FIVE, cut_off=True) == "A"


def test_an_answer_is_found_after_a_megabyte_of_letters():
    assert read_letters("Q x " * 250_000 + "\nThe answer is D.", FIVE) == "D"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([*"ABFab().:\n ", "answer is ", " or ", "not ", ", "])).map("".join))
def test_only_letters_on_offer_are_ever_read(reply):
    assert set(read_letters(reply, FIVE) or "") <= set("ABCDE")
