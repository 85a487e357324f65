"""The p-values against exact tests, and the verdicts and intervals in simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.fairness_calibration import SCENARIOS, judged, shares
from ineq_core.stats.fairness import gaps
from ineq_core.stats.fairness.samples import Sample

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def rates(hits, size):
    return Sample.of_rates(np.array(float(size)), np.atleast_1d(hits) / size)


def outcomes(size, rate):
    """Every count of hits that has a chance worth adding, and that chance."""
    hits = np.arange(size + 1)
    chance = stats.binom.pmf(hits, size, rate)
    return hits[chance > 1e-13], chance[chance > 1e-13]


def drawn(random, size, chances, scores, runs):
    found = random.multinomial(size, chances, runs) / size
    mean = found @ scores
    return Sample(np.full(runs, float(size)), mean, found @ scores**2 - mean**2, found, scores)


@pytest.mark.parametrize(("hits", "rate"), [(12, 0.8), (5, 0.8), (0, 0.5), (6, 0.01), (30, 0.6)])
def test_a_group_of_30_gets_nearly_fishers_p_value(hits, rate):
    others = int(3000 * rate)
    [p_value] = gaps.p_value([gaps.Term(1, rates(hits, 30), rates(others, 3000))])
    table = [[hits, 30 - hits], [others, 3000 - others]]
    exact = 2 * min(stats.fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert exact < 1e-4
    assert exact / 1.5 < p_value < exact * 6


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5, 0.8])
@pytest.mark.parametrize("others", [30, 3000])
def test_the_exact_false_alarm_rate_of_a_group_of_30_is_within_every_level(rate, others):
    (own, own_chance), (rest, rest_chance) = outcomes(30, rate), outcomes(others, rate)
    own, rest = (axis.ravel() for axis in np.meshgrid(own, rest, indexing="ij"))
    p_value = gaps.p_value([gaps.Term(1, rates(own, 30), rates(rest, others))])
    chance = np.outer(own_chance, rest_chance).ravel()
    for level in (0.05, 1e-3, 1e-5, 1e-7):
        assert chance[p_value <= level].sum() <= level


@pytest.mark.parametrize("control", [30, 570])
def test_skewed_amounts_keep_their_level_within_an_arm_and_against_control(control):
    random, runs = np.random.default_rng(control), 20_000
    scores = 2.0 ** np.arange(-3, 9)
    chances = np.diff(stats.lognorm.cdf([0, *scores[:-1] * 1.4, np.inf], 2))
    arms = [
        gaps.Term(1, *(drawn(random, n, chances, scores * scale, runs) for n in (size, 50 * size)))
        for size, scale in ((30, 1), (control, 1))
    ]
    for p_value in (gaps.p_value(arms[:1]), gaps.wider_ratio_p_value(*arms)):
        for level in (0.05, 1e-3):
            assert np.mean(p_value <= level) <= level


def test_a_shared_gap_is_seldom_called_wider():
    random = np.random.default_rng(0)
    treatment, control = (
        [gaps.Term(1, *(rates(random.binomial(n, p, 50_000), n) for n, p in sides))]
        for sides in ([(30, 0.1), (1000, 0.8)], [(570, 0.1), (19000, 0.8)])
    )
    p_value = gaps.wider_p_value(treatment, control)
    for level in (0.05, 1e-3, 1e-4):
        assert np.mean(p_value <= level) <= level


@given(st.integers(0, 40), st.integers(0, 500))
def test_a_p_value_is_the_same_from_either_side_and_for_misses(own, rest):
    def p_value(*sides):
        return gaps.p_value([gaps.Term(1, *(rates(*side) for side in sides))])[0]

    direct = p_value((own, 40), (rest, 500))
    assert np.isnan(direct) == (own + rest in (0, 540))
    assert not (direct <= 0 or direct > 1)
    mirrored = [p_value((rest, 500), (own, 40)), p_value((40 - own, 40), (500 - rest, 500))]
    assert mirrored == pytest.approx([direct] * 2, rel=1e-3, nan_ok=True)


@pytest.mark.parametrize("name", ["small", "shared"])
def test_campaigns_that_treatment_does_not_worsen_are_seldom_queued(name):
    found = shares(judged(SCENARIOS[name], 40))
    assert found["queued"] <= 0.05
    assert found["any"] <= 0.05 if name == "small" else found["CEOD"] == 1


def test_a_halved_rate_is_found_and_the_intervals_cover_the_truth():
    rows = judged(SCENARIOS["halved"], 60)
    assert shares(rows)["queued"] >= 0.95
    treatment = rows[rows["variant"] == "treatment"]
    for name, truth in {"CEOD": 0.16, "FPRD": 0, "EDPD_raw": 0, "DPJS_intensity": 0}.items():
        found = treatment[treatment["index_name"] == name]
        for prefix in ("", "change_"):
            covered = found[f"{prefix}ci_low"].le(truth) & found[f"{prefix}ci_high"].ge(truth)
            assert covered.mean() >= 0.88, (name, prefix)
