"""Results in plain sentences, for someone who has never heard of Atkinson.

Mail, the terminal and the pages all speak through this module. What it returns is plain text that
holds users' names, so a page must escape it.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from ineq_core.audit.experiment import ALL, MISSING
from ineq_core.audit.model import (
    EXISTING,
    JOINED,
    NEW,
    OTHER,
    Check,
    Effect,
    Evidence,
    FairnessIndex,
    Finding,
    GroupLift,
    Impact,
    Scope,
)
from ineq_core.errors import counted, listing

Tone = Literal["bad", "good", "neutral", "unknown"]
Result = TypeVar("Result", bound=Evidence)

INDEX_EXPLAINED = (
    "The inequality index (Atkinson's) is 0 when everyone has the same, and rises as fewer have "
    "more of it. Epsilon says how much weight the worst off get."
)
NO_REST = "Site-wide impact needs the rest of the site's units."
USERS_LOST = "the gap closed because {} lost"
_GOOD_NEWS = "Good news: "
_ONCE_WHOLE = "Decide nothing until the data is mended and audited again."
_COUNTED = {
    "exposure": "{} are counted from their first exposure, so the index within an experiment "
    "is not at the site's level.",
    "calendar": "{} are counted over the whole calendar window, not from their exposure.",
}
_CHECK_TITLES = {
    "sample_ratio": "The variants did not get their planned shares of {}",
    "crossovers": "Too many {} were in more than one variant",
    "metadata": "The experiment's set-up cannot be used",
}


@dataclass(frozen=True)
class Reading:
    tone: Tone
    headline: str
    """One short sentence."""
    details: tuple[str, ...]
    next_step: str
    also: str | None = None
    """The other metrics that show the same. It is among the details too."""

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.details])


def read_impact(impact: Impact, scope: Scope | None = None, review: bool = True) -> Reading:
    """It leads with `scope`; by default with the graver. A lone file has no `review`."""
    reading = _read_impact(impact, scope, review)
    effect = impact.effect(scope or impact.leading_scope)
    if not (impact.doubt and effect.audited):
        return reading
    if not effect.flagged:
        return read_doubt(impact.doubt)
    return _doubted(reading, impact.doubt)


def label(impact: Impact, effect: Effect) -> str:
    """Its verdict, but no evidence from data in doubt must not read as a pass."""
    return "in_doubt" if impact.doubt and effect.verdict == "no_evidence" else effect.verdict


def _doubted(reading: Reading, doubt: str) -> Reading:
    return Reading(
        "unknown" if reading.tone == "good" else reading.tone,
        f"In doubt: {reading.headline.removeprefix(_GOOD_NEWS)}",
        (doubt, *reading.details),
        f"{_ONCE_WHOLE} If the finding stands: {reading.next_step}",
    )


def read_doubt(doubt: str | None) -> Reading:
    headline = "This audit is in doubt, because its data may not be whole."
    return Reading("unknown", headline, _sentences(doubt, "This is not a pass."), _ONCE_WHOLE)


def _read_impact(impact: Impact, scope: Scope | None, review: bool) -> Reading:
    effect = impact.effect(scope or impact.leading_scope)
    sitewide = effect.scope == "sitewide"
    other = impact.within if sitewide else impact.sitewide
    metric = impact.metric + f" in the segment '{impact.segment}'" * (impact.segment != ALL)
    if not effect.audited:
        headline = f"Inequality in {metric} was not audited for '{impact.variant}'."
        return _unaudited(headline, effect.reason)
    record = "record in the review" if review else "write down"
    if not effect.flagged:
        return Reading(
            "neutral",
            f"There is no evidence that '{impact.variant}' changed inequality in {metric}.",
            _sentences(
                _size(effect),
                _why_no_flag(effect),
                _average(impact),
                _other_scope(other, impact.users),
            ),
            "Nothing to do, unless a change within that range would matter: "
            f"that takes more {impact.randomised}.",
        )

    if impact.follows_mean:
        return _read_level(impact, metric, record)

    details = _sentences(
        _size(effect),
        _worth(impact, effect),
        None if sitewide else _driver(impact),
        _other_scope(other, impact.users),
        _average(impact),
        _balance(impact),
        assumption(impact),
        _dilution(impact),
    )
    change = "more" if effect.verdict == "increase" else "less"
    headline = f"'{impact.variant}' made {metric} {change} unequal{' across the site' * sitewide}"
    if rows := impact.rows_change:
        cause = (
            f"The rows behind each unit's {impact.metric} {moved(rows)}, which changes its noise."
        )
        return Reading(
            "neutral",
            f"{headline}, but a change in its rows could explain that.",
            (cause, *details),
            "Judge it by its average, and audit the number of rows as a metric of its own.",
        )
    look = (
        f"Before you roll it out, look at which {impact.users} gained and which lost, "
        f"and {record} whether that was intended."
    )
    if effect.verdict == "increase":
        return Reading("bad", f"{headline}.", details, look)
    if impact.users_lost:
        return Reading(
            "bad",
            f"{headline}, but {USERS_LOST.format(impact.users)}.",
            details,
            f"Do not count this as a win. Find out which {impact.users} lost "
            "before you roll it out.",
        )
    if other.verdict == "increase":
        elsewhere = f"among its own {impact.users}" if sitewide else "across the site"
        return Reading("bad", f"{headline}, but more unequal {elsewhere}.", details, look)
    return Reading(
        "good",
        f"{_GOOD_NEWS}{headline}.",
        details,
        f"{record.capitalize()} what the change was, so that other teams can learn from it.",
    )


def _read_level(impact: Impact, metric: str, record: str) -> Reading:
    moved = "raised" if (impact.lift.value or 0) > 0 else "lowered"
    level = impact.delta_from_level or 0
    details = _sentences(
        _average(impact),
        _size(impact.within),
        f"A change of that size for all {impact.users} alike would move the index by "
        f"{level:+.{_decimals(abs(level))}f}, since activity gets more even as it grows.",
        _driver(impact) if impact.driver == "activity" else None,
        _other_scope(impact.sitewide, impact.users),
        _balance(impact),
        assumption(impact),
    )
    headline = f"'{impact.variant}' {moved} {metric}, and inequality only follows the mean."
    if impact.quiet:
        return Reading("neutral", headline, details, "Judge it by its average.")
    return Reading(
        "bad",
        headline,
        (*details, f"It would look the same if some {impact.users} had been locked out."),
        f"Before you roll it out, find out who stopped, and {record} whether that was intended.",
    )


def as_stories(told: Iterable[tuple[Result, Reading]]) -> list[tuple[Result, Reading]]:
    """A treatment's like flags in several metrics are told once, by the first of them."""
    kept: list[tuple[Result, Reading]] = []
    leads: dict[object, tuple[int, Impact]] = {}
    others: dict[int, dict[str, None]] = defaultdict(dict)
    for result, reading in told:
        if isinstance(result, Impact) and result.lead.flagged:
            alike = result.variant, result.lead.verdict, result.follows_mean, reading.tone
            place, lead = leads.setdefault(alike, (len(kept), result))
            if result.metric != lead.metric:
                others[place][result.metric] = None
                continue
        kept.append((result, reading))
    for place, metrics in others.items():
        result, reading = kept[place]
        also = f"The same shows in {counted(len(metrics), 'more metric')}: {listing(metrics, 20)}."
        kept[place] = result, replace(reading, details=(*reading.details, also), also=also)
    return kept


def read_findings(findings: Iterable[Finding]) -> list[tuple[Finding, Reading]]:
    """Those that hold as stories, then the others. A result tells of both its scopes at once."""
    holding: dict[Evidence, Finding] = {}
    lapsed = []
    for finding in findings:
        if finding.holds:
            holding.setdefault(finding.evidence, finding)
        else:
            lapsed.append((finding, read_finding(finding)))
    stories = as_stories((result, read_finding(finding)) for result, finding in holding.items())
    return [*((holding[result], reading) for result, reading in stories), *lapsed]


def read_check(check: Check) -> Reading:
    """One that is, or was, a finding."""
    name, detail = check.check_name, _sentences(check.detail.partition("\n")[0])
    if not check.blocking:
        return Reading(
            "neutral", f"The {name} check no longer blocks it.", detail, "Nothing to do."
        )
    return Reading(
        "unknown",
        f"{_CHECK_TITLES.get(name, f'The {name} check failed').format(check.users)}.",
        (*detail, "Until that is mended it cannot be audited, and its other results are in doubt."),
        "Mend the cause, or declare what really ran, before you decide anything from it.",
    )


def read_disparity(summary: FairnessIndex) -> Reading:
    lone = summary.variant == ALL
    where, by = "" if lone else f" in '{summary.variant}'", f"by {summary.attribute}"
    if summary.verdict == "not_audited":
        return _unaudited(f"Offers{where} were not audited {by}.", summary.reason)
    details, differ = _sentences(summary.reason), f"treat {summary.users} differently {by}"
    if summary.verdict == "no_evidence":
        headline = f"There is no evidence that offers{where} {differ}."
        return Reading("neutral", headline, details, "Nothing to do.")
    headline = f"Offers{where} {differ}"
    if not summary.queued:
        headline += ", but there is no evidence that the experiment is the cause."
        return Reading("neutral", headline, details, "Tell the team that runs these offers.")
    record = "write down" if lone else "record in the review"
    look = f"Look at which groups get less, and {record} whether that was intended."
    return Reading("bad", f"{headline}.", details, look)


def read_group(group: GroupLift, review: bool = True) -> Reading:
    users, lift, rest = who(group), group.lift, group.rest_lift
    if not group.audited or lift is None or rest is None:
        return _unaudited(
            f"The change in {group.metric} for {users} was not audited.", group.reason
        )
    interval = (
        ""
        if group.ci_low is None
        else f" (95% interval {group.ci_low:+z.1%} to {group.ci_high:+z.1%})"
    )
    details = _sentences(
        f"They are {group.share:.{0 if 0.1 <= (group.share or 0) < 0.9 else 1}%} of the "
        f"experiment's {group.users}. Against control, their average changed by "
        f"{lift:+z.1%}{interval}, and that of all the others by {rest:+z.1%}.",
        group.reason,
        assumption(group) if group.lost else None,
    )
    if not group.lost:
        headline = (
            f"There is no evidence that '{group.variant}' left behind {users} in {group.metric}."
        )
        return Reading("neutral", headline, details, "Nothing to do.")
    reading = Reading(
        "bad",
        f"'{group.variant}' left behind {users}: their {group.metric} {moved(lift)}.",
        details,
        "Before you roll it out, find out what the change does for this group, and "
        f"{'record in the review' if review else 'write down'} whether that was intended.",
    )
    return _doubted(reading, group.doubt) if group.doubt else reading


def who(group: GroupLift) -> str:
    if group.attribute == JOINED and group.group_name in (NEW, EXISTING):
        return f"{group.group_name} {group.users}"
    if group.group_name == MISSING:
        return f"{group.users} with no {group.attribute}"
    if group.group_name == OTHER:
        return f"{group.users} in the smaller groups of {group.attribute}"
    return f"{group.users} whose {group.attribute} is {group.group_name}"


def read_finding(finding: Finding) -> Reading:
    match finding.evidence:
        case Check() as check:
            reading = read_check(check)
        case FairnessIndex() as summary:
            reading = read_disparity(summary)
        case GroupLift() as group:
            reading = read_group(group)
        case Impact() as impact:
            reading = read_impact(impact, finding.scope)
    if finding.holds:
        return reading
    what = {"data_quality": "fault", "group_loss": "loss"}.get(finding.kind, finding.kind)
    return replace(
        reading,
        tone="neutral",
        headline=f"The {what} flagged in {finding.subject} no longer holds.",
        details=(reading.headline, *reading.details),
        next_step="If nothing else holds, close the review.",
    )


def nothing_audited() -> Reading:
    return _unaudited("Nothing could be audited.", None)


def counting(results: Iterable[tuple[str, Evidence]]) -> list[str]:
    """From when users were counted in these results, each given with its experiment's name.

    One sentence if all follow one rule, else one for each rule that says where it holds.
    """
    rules: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    nouns = set()
    for experiment, result in results:
        nouns.add(result.randomised if isinstance(result, Impact) else result.users)
        if not isinstance(result, Check) and result.window_rule:
            subject = "offers" if isinstance(result, FairnessIndex) else result.metric
            rules[experiment][result.window_rule][subject] = None
    places = defaultdict(list)
    for experiment, own in rules.items():
        for rule, subjects in own.items():
            part = f"{experiment} ({listing(subjects)})" if len(own) > 1 else experiment
            places[rule].append(part if len(rules) > 1 else listing(subjects))
    users = nouns.pop().capitalize() if len(nouns) == 1 else "Units"
    return [
        f"{listing(where, 3)}: " * (len(places) > 1) + _COUNTED[rule].format(users)
        for rule, where in places.items()
    ]


def assumption(result: Impact | GroupLift) -> str | None:
    """What a result rests on, wherever it is called good or bad."""
    if result.direction:
        return None
    return f"This assumes that in {result.metric} more is better; declare its `direction`."


def worth_verb(worth: float, lower_is_better: bool) -> str:
    better, worse = ("cutting", "adding") if lower_is_better else ("gaining", "losing")
    return better if worth > 0 else worse


def moved(lift: float) -> str:
    return f"{'rose' if lift > 0 else 'fell'} by {_percent(lift)}"


def one_line(text: str) -> str:
    """Without the line breaks and control codes by which a name could pose as something else."""
    return "".join(character if character.isprintable() else " " for character in text)


def _unaudited(headline: str, reason: str | None) -> Reading:
    details = _sentences(reason, "This is not a pass.")
    step = "Mend the cause, or wait if it needs more days or units. Then audit again."
    return Reading("unknown", headline, details, step)


def _size(effect: Effect) -> str | None:
    delta, low, high = effect.value, effect.low, effect.high
    if delta is None or low is None or high is None:
        return None
    digits = _decimals(max(abs(delta), high - delta))
    lead = (
        "Rolled out, it would take the whole site's inequality index"
        if effect.scope == "sitewide"
        else "Against control, the inequality index went"
    )
    return (
        f"{lead} from {effect.index.control:.{digits}f} to {effect.index.treatment:.{digits}f} "
        f"({delta:+z.{digits}f}; 95% interval {low:+z.{digits}f} to {high:+z.{digits}f})."
    )


def _average(impact: Impact) -> str | None:
    lift = impact.lift
    if lift.value is None or lift.low is None:
        return None
    if not lift.clear:
        return f"The average in the experiment did not clearly move ({lift.value:+z.1%})."
    return f"The average in the experiment {moved(lift.value)}."


def _worth(impact: Impact, effect: Effect) -> str | None:
    if effect.worth is None:
        return None
    return (
        f"At epsilon {impact.epsilon:g}, the change in inequality counts as much as "
        f"{worth_verb(effect.worth, impact.lower_is_better)} {_percent(effect.worth)} of "
        f"{'the site-wide' if effect.scope == 'sitewide' else 'the'} total of {impact.metric}."
    )


def _driver(impact: Impact) -> str | None:
    if impact.driver == "activity":
        return (
            f"It comes mostly from the share of {impact.users} with any {impact.metric} at all, "
            f"which went from {impact.active_share.control:.1%} to "
            f"{impact.active_share.treatment:.1%}."
        )
    gap = impact.driver
    ends = "the best and worst off" if impact.lower_is_better else f"heavy and light {impact.users}"
    return gap and f"It comes mostly from a {gap} gap between {ends}."


def _balance(impact: Impact) -> str | None:
    """The equally distributed equivalent, which nets the average against inequality."""
    change = impact.net_lift.value
    if change is None:
        return None
    return (
        f"Taking the average and inequality together, {impact.users} in the experiment are an "
        f"estimated {_percent(change)} {'worse' if impact.users_lost else 'better'} off."
    )


def _other_scope(other: Effect, users: str) -> str | None:
    sitewide = other.scope == "sitewide"
    where = "Across the whole site" if sitewide else f"Among the experiment's own {users}"
    if other.flagged:
        rise, size = "rise" if other.verdict == "increase" else "fall", abs(other.value or 0)
        moves = f"a rollout would make the index {rise}" if sitewide else f"the index {rise}s"
        return f"{where}, {moves} by {size:.{_decimals(size)}f}."
    if other.audited:
        return f"{where} there is no evidence of a change."
    # Whoever gave a file with no site need not be told so in every paragraph.
    worth_telling = sitewide and other.reason != NO_REST
    return f"The site-wide impact was not audited. {other.reason}" if worth_telling else None


def _why_no_flag(effect: Effect) -> str | None:
    if effect.p_value is None:
        return effect.reason
    if not effect.clear:
        return "Chance alone could explain that."
    return effect.reason or "That is too uncertain, given how many tests the audit makes."


def _dilution(impact: Impact) -> str | None:
    if share := impact.share_moved:
        some = f"{_percent(share)} of {impact.randomised}"
        return f"{some} changed variant in a ramp, which dilutes the effect."
    return None


def _sentences(*parts: str | None) -> tuple[str, ...]:
    return tuple(part for part in parts if part)


def _decimals(size: float) -> int:
    """Enough to show two digits of `size`."""
    return next((digits for digits in range(3, 9) if size >= 10 ** (1 - digits)), 3)


def _percent(share: float) -> str:
    return f"{abs(share):.{max(_decimals(abs(share)) - 2, 1)}%}"
