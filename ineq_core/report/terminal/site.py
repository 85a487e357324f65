"""The results of `ineq trend` and `ineq ledger`."""

from rich.console import Console

from ineq_core.errors import listing
from ineq_core.report.formats import change, number
from ineq_core.report.site import METHOD, NO_LAUNCHES, Site, interval
from ineq_core.report.terminal import figure, table, text


def print_trend(console: Console, site: Site) -> None:
    if not site.rows:
        console.print(f"No whole {site.grain} from {site.days.first} to {site.days.last} has data.")
    for course in (course for course in site.courses if course.indices):
        rows = (
            (
                str(each.period),
                figure(each.n, ","),
                number(each.mean),
                figure(each.atkinson, ".4f") + " (in doubt)" * bool(each.doubt and each.atkinson),
                "" if each.atkinson is None else f"{each.ci_low:.4f} to {each.ci_high:.4f}",
            )
            for each in course.indices
        )
        console.print(text(site.title(course), "bold"))
        console.print(table([site.grain], ["units", "mean", "index", "95% interval"], rows))
        console.print(text(course.trend_sentence))
        for cause, indices in course.gaps.items():
            console.print(text(f"{listing((str(each.period) for each in indices), 3)}: {cause}"))
        console.print()


def print_ledger(console: Console, site: Site) -> None:
    if not site.launched:
        console.print(f"There is no launch in these days. {NO_LAUNCHES}")
        return
    for course in site.courses:
        ledger = course.ledger
        rows: list[tuple[str, ...]] = [
            (
                str(each.launched_on),
                each.experiment + " (in doubt)" * bool(each.doubt),
                each.variant or "",
                change(each.sitewide_delta),
                change(each.shrunken_delta),
            )
            for each in ledger.entries
        ]
        sums = ledger.plain, ledger.shrunken
        rows += [
            ("", "sum", "", *(change(each.value) for each in sums)),
            ("", "95% interval", "", *map(interval, sums)),
        ] * bool(ledger.counted)
        console.print(text(site.title(course), "bold"))
        console.print(table(["launched", "experiment", "variant"], ["site-wide", "shrunken"], rows))
        console.print(text(f"Inequality in {course.series.metric}: {course.ledger_sentence}"))
        for each in ledger.entries:
            if each.reason:
                console.print(text(f"{each.experiment}: {each.reason}"))
        console.print()
    console.print(METHOD)
