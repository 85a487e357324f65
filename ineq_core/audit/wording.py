"""Results in plain sentences, for someone who has never heard of Atkinson.

Mail, the terminal and the pages all speak through this module. What it returns is plain text that
holds users' names, so a page must escape it. A missing number may be None or NaN.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ineq_core.audit.experiment import ALL

Row = Mapping[str, Any]
Tone = Literal["bad", "good", "neutral", "unknown"]

INDEX_EXPLAINED = (
    "The inequality index (Atkinson's) is 0 when every user has the same, and nears 1 when a few "
    "have everything. Epsilon says how much weight the users with the least get."
)
_FLAGS = ("increase", "decrease")
_AUDIT_AGAIN = "Deal with the cause, then audit again."
_CHECK_TITLES = {
    "sample_ratio": "The variants did not get their planned shares of users",
    "crossovers": "Too many users were in more than one variant",
    "metadata": "The experiment's set-up cannot be used",
}


@dataclass(frozen=True)
class Reading:
    tone: Tone
    headline: str
    """One short sentence."""
    details: tuple[str, ...]
    next_step: str

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.details])


def read_impact(row: Row, scope: str | None = None, review: bool = True) -> Reading:
    """A row of `impacts`. It leads with `scope`, within or sitewide; by default with the graver.

    `review=False` is for a lone file, which has no review queue and need have no site.
    """
    scope = scope or _graver_scope(row)
    sitewide = scope == "sitewide"
    prefix = "sitewide_" if sitewide else ""
    verdict = row[f"{prefix}verdict"]
    metric = row["metric"] + _in_segment(row)
    if verdict == "not_audited":
        return Reading(
            "unknown",
            f"Inequality in {metric} was not audited.",
            _sentences(_given(row, f"{prefix}reason"), "This is not a pass."),
            _AUDIT_AGAIN,
        )
    size = _size(row, sitewide)
    other_scope = _other_scope(row, sitewide, mention_unaudited=review)
    record = "record in the review" if review else "write down"
    if verdict == "no_evidence":
        return Reading(
            "neutral",
            f"There is no evidence that '{row['variant']}' changed inequality in {metric}.",
            _sentences(size, _why_no_flag(row, prefix), _average(row), other_scope),
            "Nothing to do, unless a change within that range would matter: that takes more users.",
        )

    details = _sentences(
        size,
        _worth(row, prefix),
        None if sitewide else _driver(row),
        other_scope,
        _average(row),
        _balance(row),
        _dilution(row),
    )
    change = "more" if verdict == "increase" else "less"
    headline = f"'{row['variant']}' made {metric} {change} unequal{' across the site' * sitewide}"
    look = (
        "Before you roll it out, look at which users gained and which lost, "
        f"and {record} whether that was intended."
    )
    if verdict == "increase":
        return Reading("bad", f"{headline}.", details, look)
    if gap_closed_by_loss(row):
        return Reading(
            "bad",
            f"{headline}, but the gap closed because users lost.",
            details,
            "Do not count this as a win. Find out which users lost before you roll it out.",
        )
    if "increase" in (row["verdict"], _given(row, "sitewide_verdict")):
        elsewhere = "among its own users" if sitewide else "across the site"
        return Reading("bad", f"{headline}, but more unequal {elsewhere}.", details, look)
    return Reading(
        "good",
        f"Good news: {headline}.",
        details,
        f"{record.capitalize()} what the change was, so that other teams can learn from it.",
    )


def read_check(row: Row) -> Reading:
    """A row of `checks` that is, or was, a finding."""
    name, detail = row["check_name"], _sentences(row["detail"].partition("\n")[0])
    if row["severity"] != "blocking":
        return Reading(
            "neutral", f"The {name} check no longer blocks it.", detail, "Nothing to do."
        )
    return Reading(
        "unknown",
        f"{_CHECK_TITLES.get(name, f'The {name} check failed')}.",
        (*detail, "Until that is mended it cannot be audited, and its other results are in doubt."),
        "Mend the cause, or declare what really ran, before you decide anything from it.",
    )


def read_disparity(row: Row) -> Reading:
    """A summary row of `fairness`."""
    variant, attribute = row["variant"], row["attribute"]
    details = _sentences(_given(row, "reason"))
    if row["verdict"] == "not_audited":
        headline = f"Offers in '{variant}' were not audited by {attribute}."
        return Reading("unknown", headline, (*details, "This is not a pass."), _AUDIT_AGAIN)
    if row["verdict"] == "no_evidence":
        headline = f"There is no evidence that '{variant}' treats users differently by {attribute}."
        return Reading("neutral", headline, details, "Nothing to do.")
    headline = f"Offers in '{variant}' treat users differently by {attribute}"
    if not row["queued"]:
        headline += ", but there is no evidence that the experiment is the cause."
        return Reading("neutral", headline, details, "Tell the team that runs these offers.")
    return Reading(
        "bad",
        f"{headline}.",
        details,
        "Look at which groups get less, and record in the review whether that was intended.",
    )


def read_finding(finding: Row) -> Reading:
    """A row of `findings` or of `review_queue`."""
    kind, evidence = finding["kind"], finding["evidence"]
    if kind == "data_quality":
        reading = read_check(evidence)
    elif kind == "disparity":
        reading = read_disparity(evidence)
    else:
        reading = read_impact(evidence, finding["scope"])
    if finding["holds"]:
        return reading
    what = "fault" if kind == "data_quality" else kind
    return replace(
        reading,
        tone="neutral",
        headline=f"The {what} flagged in {finding['subject']} no longer holds.",
        details=(reading.headline, *reading.details),
        next_step="If nothing else holds, close the review.",
    )


def one_line(text: str) -> str:
    """Without the line breaks and control codes by which a name could pose as something else."""
    return "".join(character if character.isprintable() else " " for character in text)


def _graver_scope(row: Row) -> str:
    order = ("increase", "decrease", "no_evidence", "not_audited")
    sitewide = order.index(_given(row, "sitewide_verdict") or "not_audited")
    return "sitewide" if sitewide < order.index(row["verdict"]) else "within"


def _size(row: Row, sitewide: bool) -> str | None:
    prefix = "sitewide_" if sitewide else ""
    before, after, delta, low, high = (
        _given(row, prefix + name)
        for name in ("atkinson_control", "atkinson_treatment", "delta", "ci_low", "ci_high")
    )
    if None in (before, after, delta, low, high):
        return None
    digits = _decimals(max(abs(delta), high - delta))
    lead = (
        "Rolled out, it would take the whole site's inequality index"
        if sitewide
        else "Against control, the inequality index went"
    )
    return (
        f"{lead} from {before:.{digits}f} to {after:.{digits}f} ({delta:+z.{digits}f}; "
        f"95% interval {low:+z.{digits}f} to {high:+z.{digits}f})."
    )


def _average(row: Row) -> str | None:
    lift, low, high = (_given(row, name) for name in ("lift", "lift_ci_low", "lift_ci_high"))
    if lift is None or low is None or high is None:
        return None
    if low <= 0 <= high:
        return f"The average in the experiment did not clearly move ({lift:+z.1%})."
    return f"The average in the experiment {'rose' if lift > 0 else 'fell'} by {_percent(lift)}."


def _worth(row: Row, prefix: str) -> str | None:
    if (worth := _given(row, f"{prefix}worth")) is None:
        return None
    return (
        f"At epsilon {row['epsilon']:g}, the change in inequality counts as much as "
        f"{'gaining' if worth > 0 else 'losing'} {_percent(worth)} of "
        f"{'the site-wide' if prefix else 'the'} total of {row['metric']}."
    )


def _driver(row: Row) -> str | None:
    by_activity, among = _given(row, "delta_from_activity"), _given(row, "delta_among_active")
    if by_activity is None or among is None:
        return None
    if abs(by_activity) > abs(among):
        return (
            f"It comes mostly from the share of users with any {row['metric']} at all, which went "
            f"from {row['active_share_control']:.1%} to {row['active_share_treatment']:.1%}."
        )
    gap = "wider" if among > 0 else "narrower"
    return f"It comes mostly from a {gap} gap between heavy and light users."


def gap_closed_by_loss(row: Row) -> bool:
    return bool(row["equivalent_treatment"] < row["equivalent_control"])


def _balance(row: Row) -> str | None:
    """The equally distributed equivalent, which nets the average against inequality."""
    if not _given(row, "equivalent_control"):
        return None
    change = row["equivalent_treatment"] / row["equivalent_control"] - 1
    return (
        "Taking the average and inequality together, users in the experiment are an estimated "
        f"{_percent(change)} {'worse' if change < 0 else 'better'} off."
    )


def _other_scope(row: Row, sitewide: bool, mention_unaudited: bool) -> str | None:
    prefix = "" if sitewide else "sitewide_"
    verdict, delta = _given(row, f"{prefix}verdict"), _given(row, f"{prefix}delta")
    where = "Among the experiment's own users" if sitewide else "Across the whole site"
    if verdict in _FLAGS:
        rise = "rise" if verdict == "increase" else "fall"
        moves = f"the index {rise}s" if sitewide else f"a rollout would make the index {rise}"
        return f"{where}, {moves} by {abs(delta):.{_decimals(abs(delta))}f}."
    if verdict == "no_evidence":
        return f"{where} there is no evidence of a change."
    reason = mention_unaudited and not sitewide and _given(row, "sitewide_reason")
    return f"The site-wide impact was not audited. {reason}" if reason else None


def _why_no_flag(row: Row, prefix: str) -> str | None:
    if _given(row, f"{prefix}p_value") is None:
        return _given(row, f"{prefix}reason")
    if row[f"{prefix}ci_low"] <= 0 <= row[f"{prefix}ci_high"]:
        return "Chance alone could explain that."
    return "That is too small to flag, or too uncertain given how many tests the audit makes."


def _dilution(row: Row) -> str | None:
    if moved := _given(row, "share_moved"):
        return f"{_percent(moved)} of users changed variant in a ramp, which dilutes the effect."
    return None


def _in_segment(row: Row) -> str:
    segment = _given(row, "segment")
    return "" if segment in (None, ALL) else f" in the segment '{segment}'"


def _given(row: Row, name: str) -> Any:
    value = row.get(name)
    return None if value != value else value


def _sentences(*parts: str | None) -> tuple[str, ...]:
    return tuple(part for part in parts if part)


def _decimals(size: float) -> int:
    """Enough to show two digits of `size`."""
    return next((digits for digits in range(3, 9) if size >= 10 ** (1 - digits)), 3)


def _percent(share: float) -> str:
    return f"{abs(share):.{max(_decimals(abs(share)) - 2, 1)}%}"
