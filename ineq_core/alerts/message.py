"""What an alert says. It is plain text, and holds aggregates only."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from ineq_core.audit.model import FLAGS, Finding, Row
from ineq_core.config.alerts import Alerts
from ineq_core.errors import listing
from ineq_core.report.wording import (
    INDEX_EXPLAINED,
    Reading,
    Tone,
    counting,
    one_line,
    read_findings,
)

MAX_FINDINGS = 5
_MAX_NAME = 80
_MAX_PARAGRAPH = 3000


@dataclass(frozen=True)
class Message:
    subject: str
    paragraphs: list[str]
    closing: list[str]
    """What to do, and where."""
    tone: Tone
    owner: str | None = None
    about_experiment: bool = False

    def text(self) -> str:
        closing = "\n\n" + "\n".join(map(one_line, self.closing))
        body = "\n\n".join(_cut(one_line(each), _MAX_PARAGRAPH) for each in self.paragraphs)
        return body + closing


def about_findings(review: Row, rows: Sequence[Row], settings: Alerts) -> Message:
    """`rows` are of `findings`, the gravest first."""
    name, findings = review["experiment"], list(map(Finding.of, rows))
    readings = _readings(findings)
    lead = readings[0]
    as_of = max(finding.as_of for finding in findings)
    paragraphs = [f"The audit as of {as_of} flagged the experiment '{name}'."]
    paragraphs += [reading.text for reading in readings[:MAX_FINDINGS]]
    if rest := readings[MAX_FINDINGS:]:
        paragraphs.append(f"Further findings, which the review lists: {len(rest):,}.")
    if any(finding.kind in FLAGS for finding in findings):
        paragraphs.append(INDEX_EXPLAINED)
    paragraphs += counting((name, finding.evidence) for finding in findings)
    closing = [
        f"What to do: {lead.next_step}",
        f"The review: {settings.review_link(name)}",
    ]
    if name.isprintable() and not name.startswith("-"):
        closing.append(f"In a terminal: ineq review show {shlex.quote(name)}")
    subject = f"[ineq] {_cut(name, _MAX_NAME)}: {_cut(lead.headline.rstrip('.'), 2 * _MAX_NAME)}"
    return Message(one_line(subject), paragraphs, closing, lead.tone, review["owner"], True)


def about_faults(faults: Sequence[Row], as_of: date) -> Message:
    paragraphs = [f"The audit as of {as_of} met faults that are no experiment owner's doing."]
    for fault in faults:
        effect = "could not run" if fault["severity"] == "error" else "failed"
        paragraphs.append(
            f"The {fault['check_name']} check {effect} for {listing(fault['experiments'])}. "
            + fault["detail"]
        )
    closing = [
        f"What to do: mend the cause, then run `ineq run --as-of {as_of}`. Until then those "
        "results are in doubt or missing. This notice is not repeated while the fault lasts."
    ]
    checks = listing(dict.fromkeys(fault["check_name"] for fault in faults))
    return Message(f"[ineq] The audit's data needs attention: {checks}", paragraphs, closing, "bad")


def _readings(findings: Sequence[Finding]) -> list[Reading]:
    """Good news goes last."""
    readings = (reading for _, reading in read_findings(findings))
    return sorted(readings, key=lambda reading: reading.tone == "good")


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
