"""Small, seeded runs of benchmarks/calibration. Margins allow for the fewer experiments."""

import pytest

from benchmarks.calibration import exposure
from benchmarks.calibration.bootstrap import variance_ratios
from benchmarks.calibration.effects import EFFECTS, coverage, power
from benchmarks.calibration.false_alarms import false_alarms


@pytest.mark.parametrize("distribution", ["counts", "lognormal σ = 2"])
def test_few_aa_experiments_are_ever_flagged_where_the_paper_flags_most(distribution):
    rates = false_alarms(distribution, experiments=100, units=3000).values()
    ours, papers, audited = zip(*rates, strict=True)
    assert sum(ours) / len(ours) <= 0.05
    assert min(papers) > 0.5
    assert min(audited[:2]) > 0.95


def test_power_is_the_papers():
    papers, ours, budgeted = power(experiments=200)
    assert abs(ours - papers) <= 0.02
    assert 0.2 < budgeted < ours


@pytest.mark.parametrize("effect", EFFECTS)
def test_intervals_cover_with_strata_and_traffic(effect):
    for share in coverage(effect, "two strata", 0.1, experiments=600, units=3000):
        assert 0.92 <= share <= 0.985


def test_sitewide_intervals_cover_with_late_entry():
    covered, _ = exposure.coverage("Light users -20%", 0.3, runs=400, units=10_000)
    assert 0.92 <= covered <= 0.985


def test_counting_from_exposure_is_nearer_the_truth():
    found = exposure.accuracy("Everyone +30%", runs=1)
    calendar, from_exposure = abs(found[1:] - found[0]).sum(axis=1)
    assert from_exposure < calendar / 2


def test_the_variance_matches_the_bootstrap():
    ratios = variance_ratios(100, samples=100, resamples=300)
    assert 0.93 <= ratios.min() <= ratios.max() <= 1.02
