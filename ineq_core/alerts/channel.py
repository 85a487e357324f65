"""What all ways of delivery share."""

from typing import Protocol

from ineq_core.alerts.message import Message
from ineq_core.errors import IneqError


class DeliveryFailed(IneqError):
    """Worth another try. The text is stored and logged, so it holds no secret."""


class NobodyToTell(IneqError):
    """Another try would end the same way."""


class Channel(Protocol):
    key: str
    """Names it in the outbox, from run to run, without giving its address away."""

    def send(self, message: Message) -> list[str]:
        """Returns the mail addresses reached, if it has any."""
