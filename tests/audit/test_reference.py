"""Values from outside the product: the method's worked examples."""

from pytest import approx

from tests.company import END, counts


def test_less_inequality_inside_can_be_more_across_the_site(anywhere):
    anywhere.simple("lift_the_middle", [10] * 500 + [20] * 500, [15] * 500 + [20] * 500)
    anywhere.units([1] * 8000)
    anywhere.audit()

    impact = anywhere.impact("lift_the_middle")
    assert impact.delta == approx(-0.009334506, abs=1e-9)
    assert impact.sitewide_delta == approx(0.007949603, abs=1e-9)
    assert (impact.verdict, impact.sitewide_verdict) == ("decrease", "increase")
    assert anywhere.queue() == {"lift_the_middle": "increase"}


def test_eight_zeros_and_two_ones(anywhere):
    anywhere.simple("tiny", [0] * 8 + [1] * 2, counts(10))
    anywhere.audit()

    impact = anywhere.impact("tiny")
    assert impact.atkinson_control == approx(0.331259695, abs=1e-9)
    assert impact.variance_control == approx(0.011180340, abs=1e-9)
    assert (impact.as_of, impact.verdict) == (END, "not_audited")
