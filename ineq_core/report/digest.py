"""A month's ranking for the review meeting, as text and as a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from ineq_core.audit.experiment import ALL
from ineq_core.audit.model import Headline, Row
from ineq_core.errors import counted
from ineq_core.report.formats import WORDS, change, percent
from ineq_core.report.site import Site
from ineq_core.report.templating import TEMPLATES
from ineq_core.report.wording import USERS_LOST, assumption, counting, one_line, read_group

Link = Callable[[str, date], str]
"""To an experiment's audit as of a day."""
_METHOD = (
    "Each experiment counts once, by its gravest result in its last audit of the month. "
    "The ranking is by site-wide impact, or where there is none, by that within the experiment."
)


@dataclass(frozen=True)
class Digest:
    month: date
    totals: Mapping[str, int]
    """The experiments of each kind or verdict."""
    increases: Sequence[Headline]
    decreases: Sequence[Headline]
    losses: Sequence[Headline]
    """Each one's record has the `group` that lost most clearly."""
    site: Site

    @property
    def title(self) -> str:
        return f"Inequality digest, {self.month:%B %Y}"

    @property
    def summary(self) -> str:
        if not self.totals:
            return "No experiment was audited in this month."
        kinds = [f"{WORDS[k]}: {n:,}." for k in WORDS if (n := self.totals.get(k))]
        return f"{counted(sum(self.totals.values()), 'experiment')}. {' '.join(kinds)}"

    @property
    def neighbours(self) -> dict[str, date]:
        """The first days of the previous and the next month, where the calendar has them."""
        steps = {"prev": (date.min, -1), "next": (date.max.replace(day=1), 31)}
        return {
            side: (self.month + timedelta(days)).replace(day=1)
            for side, (end, days) in steps.items()
            if self.month != end
        }

    @property
    def rankings(self) -> dict[str, Sequence[Headline]]:
        return {"Largest increases": self.increases, "Largest reductions": self.decreases}

    @staticmethod
    def loss(headline: Headline) -> str:
        return read_group(headline.record["group"]).headline

    @property
    def method(self) -> str:
        ranked = (*self.increases, *self.decreases)
        rules = counting((each.experiment, each.impact) for each in ranked if each.impact)
        assumed = dict.fromkeys(assumption(each.impact) for each in ranked if each.impact)
        return " ".join([_METHOD, *rules, *filter(None, assumed)])

    @property
    def rows(self) -> list[Row]:
        return [
            {"month": f"{self.month:%Y-%m}", "rank": rank, **row.record}
            for rows in self.rankings.values()
            for rank, row in enumerate(rows, 1)
        ]

    def text(self, link: Link) -> str:
        lines = [self.title]
        if self.site.courses:
            lines += ["", *(one_line(self.site.sentences(each)) for each in self.site.courses), ""]
        lines.append(self.summary)
        if self.totals:
            for title, rows in self.rankings.items():
                entries = [_entry(rank, row, link) for rank, row in enumerate(rows, 1)]
                lines += ["", title, *(entries or ["None was flagged."])]
            if self.losses:
                lines += ["", "Groups that lost", *(_loss(each, link) for each in self.losses)]
            lines += ["", one_line(self.method)]
        return "\n".join(lines)

    def html(self, link: Link) -> str:
        return TEMPLATES.get_template("digest_file.html").render(digest=self, link=link)


def _named(headline: Headline) -> str:
    review = f"{headline.owner or 'no owner'}; {headline.record['status'] or 'not queued'}"
    return f"{headline.experiment} ({review})"


def _loss(headline: Headline, link: Link) -> str:
    url = link(headline.experiment, headline.record["as_of"])
    return "\n   ".join(map(one_line, [_named(headline), Digest.loss(headline), url]))


def _entry(rank: int, headline: Headline, link: Link) -> str:
    lines = [f"{rank}. {_named(headline)}"]
    if impact := headline.impact:
        segment = f" in {impact.segment}" * (impact.segment != ALL)
        lost = f" {USERS_LOST.capitalize().format(impact.users)}." * (
            headline.verdict == "decrease" and impact.users_lost
        )
        site = f"{change(impact.sitewide.value)} site-wide, " * (impact.sitewide.value is not None)
        lines.append(
            f"{impact.metric}{segment}: inequality {site}{change(impact.within.value)} within; "
            f"average {percent(impact.lift.value)}.{lost}",
        )
    if other := headline.record["other_finding"]:
        lines.append(f"Take care: it also has the finding '{WORDS[other]}'.")
    if headline.impact and headline.impact.follows_mean:
        lines.append("It only follows the mean.")
    if headline.impact and headline.impact.doubt:
        lines.append(f"In doubt: {headline.impact.doubt}")
    lines.append(link(headline.experiment, headline.record["as_of"]))
    return "\n   ".join(map(one_line, lines))
