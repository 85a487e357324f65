"""The epsilon chooser, answered by people whose epsilon is known."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import pmean

from ineq_core.errors import InputError
from ineq_core.stats.chooser import QUESTIONS, Distribution, Question, indifference, next_step


def choose(epsilon):
    answers = []
    while isinstance(step := next_step(answers), Question):
        assert step.number == len(answers) + 1 and step.a.total > step.b.total
        answers.append("a" if pmean(step.a, 1 - epsilon) > pmean(step.b, 1 - epsilon) else "b")
    assert len(answers) == QUESTIONS
    return step


def test_six_choices_find_any_epsilon_in_the_range():
    for hundredths in range(0, 321, 2):
        choice = choose(hundredths / 100)
        assert choice.epsilon > 0 and choice.epsilon == approx(hundredths / 100, abs=0.04)


def test_the_notes_warn_of_zeros_and_of_the_end_of_the_range():
    assert choose(0.5).notes == []
    [zeros] = choose(1.2).notes
    assert "above zero for every unit" in zeros
    assert "may be higher" in choose(5).notes[0]


def test_indifference_ends_the_series():
    assert next_step(["a", "a", "same"]).line == "epsilon: 0.4"


@pytest.mark.parametrize("answers", [["c"], ["a"] * 7, ["same", "a"]])
def test_answers_outside_the_series_are_refused(answers):
    with pytest.raises(InputError):
        next_step(answers)


def test_the_methods_worked_example():
    pair = Distribution.of(100, 0.9), Distribution.of(90, 0.6)
    assert indifference(*pair).epsilon == indifference(*pair[::-1]).epsilon == 0.270231


@given(
    st.floats(0.01, 9.9) | st.just(1.0),
    st.floats(0.7, 0.9),
    st.floats(0.5, 0.65),
    st.sampled_from([1e-40, 1, 1e40]),
)
def test_an_indifference_gives_back_its_epsilon(epsilon, uneven, even, total):
    power = round(1 - epsilon, 4)
    ratio = pmean([uneven, 1 - uneven], power) / pmean([even, 1 - even], power)
    found = indifference(Distribution.of(total, uneven), Distribution.of(total * ratio, even))
    assert found.epsilon == approx(1 - power, abs=2e-6)


def test_one_person_may_have_everything():
    assert indifference(Distribution.of(100, 1), Distribution.of(50, 0.5)).epsilon == 0.5


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        ((100, 0.9, 100, 0.6), "epsilon of 0 or less"),
        ((100, 0.9, 110, 0.6), "epsilon of 0 or less"),
        ((100, 0.9, 100, 0.1), "are the same"),
        ((100, 0.9, 90, 0.9), "both people at least as much"),
        ((100, 0.9, 10, 0.5), "both people at least as much"),
        ((100, 0.9, 20.1, 0.5), "above 10"),
        ((100, 90, 90, 60), "from 0 to 1"),
        ((0, 0.9, 90, 0.6), "above 0"),
        ((math.nan, 0.9, 90, 0.6), "above 0"),
    ],
)
def test_a_pair_with_no_usable_epsilon_says_why(numbers, cause):
    with pytest.raises(InputError, match=cause):
        indifference(Distribution.of(*numbers[:2]), Distribution.of(*numbers[2:]))
