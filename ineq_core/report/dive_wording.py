"""What a deep dive found, for a reader who has never heard of Atkinson."""

from ineq_core.audit.dive.inputs import Comparison
from ineq_core.audit.dive.model import Analysis, DeepDive, Explanation
from ineq_core.report.wording import moved


def summarised(dive: DeepDive, comparison: Comparison) -> DeepDive:
    if not (analysis := dive.analysis):
        return dive
    caution = f"The audit gave no verdict, so do not rely on these figures. {comparison.reason}"
    sentences = (
        caution if comparison.verdict == "not_audited" else None,
        _overall(analysis, dive.metric),
        _single_unit(analysis),
        _ends(analysis),
        _explanation(analysis.explanations[0]) if analysis.explanations else _no_group(analysis),
        _trade_off(analysis),
    )
    return dive.model_copy(update={"summary": list(filter(None, sentences))})


def _overall(analysis: Analysis, metric: str) -> str:
    lift, delta = analysis.lift, analysis.delta
    mean = moved(lift.value) if lift.clear else f"did not clearly change ({lift.value:+.1%})"
    direction = "rose" if delta.value > 0 else "fell"
    return (
        f"The mean of {metric} {mean}. Inequality among the experiment's units "
        f"{direction if delta.clear else 'did not clearly change'} ({delta.value:+.4f})."
    )


def _single_unit(analysis: Analysis) -> str | None:
    influence = analysis.influence
    if not (influence and influence.drives):
        return None
    return (
        f"One unit drives this result. Without the {influence.extreme} total in {influence.arm}, "
        f"the change in inequality is {influence.delta_without.value:+.4f}."
        + " Check that unit, and consider a cap on the metric."
        * (influence.extreme == "highest")
    )


def _ends(analysis: Analysis) -> str | None:
    lorenz, top = analysis.lorenz, analysis.top_10
    if top is None:
        return None
    middle = lorenz.units.index(0.5)
    bottom = lorenz.control[middle], lorenz.treatment[middle]
    if not any(bottom):
        return (
            f"{1 - analysis.zeros.treatment:.1%} of units "
            f"{'have any' if analysis.lower_is_better else 'are active'} under treatment, "
            f"against {1 - analysis.zeros.control:.1%} in control."
        )
    return (
        f"The {'lower' if analysis.lower_is_better else 'less active'} half holds {bottom[1]:.1%} "
        f"of the total under treatment, against {bottom[0]:.1%} in control; the top tenth holds "
        f"{top.treatment:.1%}, against {top.control:.1%}."
    )


def _explanation(best: Explanation) -> str:
    mean = f"Its mean {moved(best.lift.value)}, and without" if best.lift else "Without"
    return (
        f"Exploratory: the group that best explains the change is {best.breakdown} = {best.group}. "
        f"{mean} it the change in inequality is {best.delta_without:+.4f}."
    )


def _no_group(analysis: Analysis) -> str | None:
    searched = any(len(breakdown.groups) > 1 for breakdown in analysis.breakdowns)
    return "No single group explains the change." if searched and analysis.delta.clear else None


def _trade_off(analysis: Analysis) -> str | None:
    """Only a clear change in the mean is worth weighing against inequality."""
    if not analysis.lift.clear:
        return None
    epsilon, gained = (
        analysis.break_even_epsilon,
        (analysis.lift.value > 0) != analysis.lower_is_better,
    )
    if epsilon is None:
        outcome = "the gain in the mean" if gained else "the loss in the mean"
        highest = analysis.highest_epsilon
        return f"At no epsilon up to {highest:g} does inequality cancel {outcome}."
    nearest = min(analysis.epsilons, key=lambda point: abs(point.epsilon - epsilon))
    return (
        f"From epsilon {epsilon:.2g}, "
        + (
            "the cost of inequality outweighs the gain in the mean"
            if gained
            else "the fall in inequality makes up for the loss in the mean"
        )
        + ("." if nearest.delta.clear else ", but the change in inequality there may be noise.")
    )
