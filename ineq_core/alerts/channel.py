"""What all ways of delivery share."""

from collections.abc import Collection
from typing import Protocol

from ineq_core.alerts.message import Message
from ineq_core.errors import IneqError


class DeliveryFailed(IneqError):
    """Worth another try. The text is stored and logged, so it holds no secret."""


class NobodyToTell(IneqError):
    """Another try would end the same way."""


class Refused(IneqError):
    """The mail server works, but would not take the message for some recipients, or for any."""

    def __init__(self, reason: str, reached: list[str], for_good: bool) -> None:
        super().__init__(reason)
        self.reached, self.for_good = reached, for_good


class Channel(Protocol):
    key: str
    """Names it in the outbox, from run to run, without giving its address away."""

    def send(self, message: Message, told: Collection[str] = ()) -> list[str]:
        """Returns the mail addresses reached, if it has any. Those `told` have it already."""
