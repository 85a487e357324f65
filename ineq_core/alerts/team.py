"""Slack, Teams, webhooks and whatever else Apprise reaches."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from apprise import Apprise, NotifyFormat, NotifyType

from ineq_core.alerts.channel import DeliveryFailed
from ineq_core.alerts.message import Message

_TYPES = {"good": NotifyType.SUCCESS, "neutral": NotifyType.INFO}


class TeamChannel:
    def __init__(self, url: str, position: int) -> None:
        self._url, self._title = url, f"Channel {position} of INEQ_CHANNEL_URLS"
        self.key = f"channel-{hashlib.sha256(url.encode()).hexdigest()[:8]}"

    def send(self, message: Message) -> list[str]:
        with _unlogged():
            service = Apprise.instantiate(self._url)
            if service is None:
                raise DeliveryFailed(f"{self._title} is not a URL that Apprise can use.")
            # Told that it is plain text, Apprise escapes it as each service needs.
            sent = Apprise(service).notify(
                message.text(service.body_maxlen),
                message.subject,
                _TYPES.get(message.tone, NotifyType.WARNING),
                body_format=NotifyFormat.TEXT,
            )
        if not sent:
            raise DeliveryFailed(
                f"{self._title} ({service.service_name}) did not take the message. "
                "To see why, try its URL with `apprise -vv -b test`."
            )
        return []


@contextmanager
def _unlogged() -> Iterator[None]:
    """These libraries log URLs, and a channel's URL is its password."""
    loggers = [logging.getLogger(name) for name in ("apprise", "urllib3")]
    before = [logger.propagate for logger in loggers]
    for logger in loggers:
        logger.propagate = False
    try:
        yield
    finally:
        for logger, propagate in zip(loggers, before, strict=True):
            logger.propagate = propagate
