"""The method worked out from unit-level values, sharing no code with the product.

Derivatives are numerical, so that a slip in the product's algebra cannot be repeated here.
"""

import numpy as np


def transform(x, epsilon):
    return np.log(x) if epsilon == 1 else x ** (1 - epsilon)


def index_of_means(mean_x, mean_y, epsilon):
    equivalent = np.exp(mean_y) if epsilon == 1 else mean_y ** (1 / (1 - epsilon))
    # A negative epsilon stands for a metric where lower is better.
    return 1 - equivalent / mean_x if epsilon > 0 else equivalent / mean_x - 1


def atkinson(values, epsilon):
    x = np.asarray(values, float)
    return index_of_means(x.mean(), transform(x, epsilon).mean(), epsilon)


def _slopes(function, point):
    """Complex-step derivatives, which are exact to rounding."""
    steps = point + 1e-30j * np.eye(len(point))
    return np.array([function(step).imag * 1e30 for step in steps])


def pairs(values, epsilon):
    """Values that are already pairs, with a row for each unit, stay as they are."""
    x = np.asarray(values, float)
    return x.T if x.ndim == 2 else np.stack([x, transform(x, epsilon)])


def adjusted(values, history, strata, epsilon):
    """Each unit's pair, less what least squares on its history predicts within its stratum."""
    own, before = (pairs(each, epsilon).T for each in (values, history))
    for stratum in set(strata):
        members = [each == stratum for each in strata]
        before[members] -= before[members].mean(axis=0)
    return own - before @ np.linalg.lstsq(before, own, rcond=None)[0]


def compare(strata, epsilon, rest=(), traffic=1.0, calendar=None, enrolled=None):
    """`strata` is a list of (control values, treatment values, values of any other arms).

    `calendar` is the same over the calendar window, where the units' own days differ from it. It
    may hold more units, after the others. `enrolled` also counts strata that are not compared.
    """

    def shares(samples):
        sizes = np.array([sum(map(len, stratum)) for stratum in samples])
        return sizes / sizes.sum()

    calendar = calendar or strata
    n = enrolled or sum(len(arm) for stratum in calendar for arm in stratum)
    rest_total, n_all = pairs(rest, epsilon).sum(axis=1), n + len(rest)

    def indices(means):
        control, treatment, level = means[:2], means[2:4], means[4:]
        shift = level * (treatment / control - 1)
        if epsilon == 1:
            shift[1] = treatment[1] - control[1]
        without = rest_total + n * level
        rolled_out = without + n / traffic * shift
        return [index_of_means(*(totals / n_all), epsilon) for totals in (without, rolled_out)]

    def delta(means):
        before, after = indices(means)
        return after - before

    # Control's own values, treatment's, and control's calendar values.
    actual = [[own[0], own[1], whole[0]] for own, whole in zip(strata, calendar, strict=True)]
    weights = np.array([shares(strata), shares(strata), shares(calendar)]).T

    def means_of(samples):
        return sum(
            np.concatenate(
                [w * pairs(values, epsilon).mean(axis=1) for w, values in zip(*each, strict=True)]
            )
            for each in zip(weights, samples, strict=True)
        )

    means, own, pooled = means_of(actual), 0, 0
    slopes = _slopes(delta, means).reshape(3, 2)
    merged = [[control, np.r_[control, treatment], level] for control, treatment, level in actual]
    # The slope by treatment's means, were they those of both arms together.
    pooled_slope = _slopes(delta, means_of(merged))[2:4]
    for weight, sample, (_, both, _) in zip(weights, actual, merged, strict=True):
        # What each unit adds to the estimate's error.
        pulls = [slope @ pairs(each, epsilon) for slope, each in zip(slopes, sample, strict=True)]
        control, treatment, level = (
            w * (pull - pull.mean()) / len(pull) for w, pull in zip(weight, pulls, strict=True)
        )
        level[: len(control)] += control
        own += level @ level + treatment @ treatment
        spread = np.var(weight[0] * pooled_slope @ pairs(both, epsilon))
        pooled += spread * (1 / len(control) + 1 / len(treatment))
    return {
        "mean_control": means[0],
        "mean_treatment": means[2],
        "atkinson_control": indices(means)[0],
        "atkinson_treatment": indices(means)[1],
        "delta": delta(means),
        "std_error": np.sqrt(max(own, pooled)),
    }
