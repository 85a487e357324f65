"""Slack, Teams, webhooks and whatever else Apprise reaches."""

import hashlib
import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from apprise import Apprise, NotifyFormat, NotifyType

from ineq_core.alerts.channel import DeliveryFailed
from ineq_core.alerts.message import Message
from ineq_core.report.wording import one_line

_TYPES = {"good": NotifyType.SUCCESS, "neutral": NotifyType.INFO}
# Chat services escape in different ways, and some in none. An invisible joiner breaks links,
# mentions and _emphasis_ in all of them; the other marks give way to their look-alikes.
# A mail address stays whole, unless a chat could read it as a call to everybody.
_JOINTS = re.compile(
    r"(?<=])(?=[(\[])|(?<!\w)(?=_)|(?<=@)(?:(?<![a-z\d]@)(?=\w)|(?=all|channel|everyone|here))",
    re.IGNORECASE,
)
_LOOK_ALIKES = str.maketrans("*`~<>", "∗ˋ∼˂˃")
_OWN_LINK = re.compile(r"(https?://\S+/experiment\?name=[\w.~%+-]*)$")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])")
_SHORTENED = "This message was shortened."


class TeamChannel:
    def __init__(self, url: str, position: int) -> None:
        self._url, self._title = url, f"Channel {position} of INEQ_CHANNEL_URLS"
        self.key = f"channel-{hashlib.sha256(url.encode()).hexdigest()[:8]}"

    def send(self, message: Message, told: Collection[str] = ()) -> list[str]:
        with _unlogged():
            service = Apprise.instantiate(self._url)
            if service is None:
                raise DeliveryFailed(f"{self._title} is not a URL that Apprise can use.")
            subject = _inert(message.subject)
            # With no format named, Apprise converts nothing: its backslashes would show.
            markdown = service.notify_format == NotifyFormat.MARKDOWN
            sent = Apprise(service).notify(
                _body(message, service.body_maxlen - len(subject) - 10),
                subject,
                _TYPES.get(message.tone, NotifyType.WARNING),
                body_format=None if markdown else NotifyFormat.TEXT,
            )
        if not sent:
            raise DeliveryFailed(
                f"{self._title} ({service.service_name}) did not take the message. "
                "To see why, try its URL with `apprise -vv -b test`."
            )
        return []


def _inert(text: str) -> str:
    return _JOINTS.sub("\u2060", text).translate(_LOOK_ALIKES)


def _body(message: Message, limit: int) -> str:
    """As many whole sentences as fit, the first at least, and then all of the closing."""
    lines = (_OWN_LINK.split(line) for line in message.closing)
    closing = "\n".join(_inert(one_line(words)) + "".join(link) for words, *link in lines)
    text = _inert("\n\n".join(map(one_line, message.paragraphs)))
    room = limit - len(closing) - 2
    if len(text) > room:
        ends = [end.start() for end in _SENTENCE_END.finditer(text)] or [len(text)]
        fitting = [end for end in ends if end + len(_SHORTENED) + 2 <= room]
        text = f"{text[: max(fitting, default=ends[0])]}\n\n{_SHORTENED}"
    return f"{text}\n\n{closing}"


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
