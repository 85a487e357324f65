"""A month's ranking for the review meeting, as text and as a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from ineq_core.audit.experiment import ALL
from ineq_core.audit.wording import Row, one_line
from ineq_core.errors import counted
from ineq_core.report.formats import WORDS, change, percent
from ineq_core.report.templating import TEMPLATES

Link = Callable[[str], str]


@dataclass(frozen=True)
class Digest:
    month: date
    totals: Mapping[str, int]
    """The experiments of each kind or verdict."""
    increases: Sequence[Row]
    decreases: Sequence[Row]

    METHOD = (
        "Each experiment counts once, by its gravest result in its last audit of the month. "
        "The ranking is by site-wide impact, or where there is none, by that within the experiment."
    )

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
    def rankings(self) -> dict[str, Sequence[Row]]:
        return {"Largest increases": self.increases, "Largest reductions": self.decreases}

    @property
    def rows(self) -> list[Row]:
        return [
            {"month": f"{self.month:%Y-%m}", "rank": rank, **row}
            for rows in self.rankings.values()
            for rank, row in enumerate(rows, 1)
        ]

    def text(self, link: Link) -> str:
        lines = [self.title, self.summary]
        if self.totals:
            for title, rows in self.rankings.items():
                entries = [_entry(rank, row, link) for rank, row in enumerate(rows, 1)]
                lines += ["", title, *(entries or ["None was flagged."])]
            lines += ["", self.METHOD]
        return "\n".join(lines)

    def html(self, link: Link) -> str:
        return TEMPLATES.get_template("digest_file.html").render(digest=self, link=link)


def _entry(rank: int, row: Row, link: Link) -> str:
    segment = f" in {row['segment']}" * (row["segment"] != ALL)
    lost = " The gap closed because users lost." * (
        row["direction"] == "decrease" and bool(row["users_lost"])
    )
    sitewide = f"{change(row['sitewide_delta'])} site-wide, " * (row["sitewide_delta"] is not None)
    review = f"{row['owner'] or 'no owner'}; {row['status'] or 'not queued'}"
    lines = (
        f"{rank}. {row['experiment']} ({review})",
        f"{row['metric']}{segment}: inequality {sitewide}"
        f"{change(row['delta'])} within; average {percent(row['lift'])}.{lost}",
        link(row["experiment"]),
    )
    return "\n   ".join(map(one_line, lines))
