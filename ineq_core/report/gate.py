"""The answer to "can we ship?", in words."""

from ineq_core.audit.model import Audit, Gate
from ineq_core.report.losses import sensitivity
from ineq_core.report.wording import Reading, Tone

_ANSWERS: dict[str, tuple[Tone, str, str]] = {
    "fail": ("bad", "'{}' fails the gate.", "Do not ship it until someone has reviewed that."),
    "inconclusive": (
        "unknown",
        "'{}' has not passed the gate.",
        "Harm is not ruled out. Give it what a pass needs, or accept that risk.",
    ),
    "pass": ("good", "'{}' passes the gate.", "As far as inequality goes, it can ship."),
}


def read_gate(gate: Gate, audit: Audit) -> Reading:
    tone, headline, next_step = _ANSWERS[gate.gate]
    details = [gate.reason]
    if gate.gate == "pass":
        details.append(sensitivity([g for g in audit.groups if g.variant == gate.variant]))
    return Reading(tone, headline.format(gate.variant), tuple(details), next_step)


def gate_rows(audit: Audit) -> list[dict[str, str]]:
    return [
        {"variant": g.variant, "gate": g.gate, "reason": " ".join(read_gate(g, audit).details)}
        for g in audit.gates
    ]
