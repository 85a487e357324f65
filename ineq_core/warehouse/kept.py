"""What one night's reading of the log leaves to the next.

Nothing is taken on trust. An experiment's kept sightings are used only if its settings are the same
and its older rows in the log still have the same number and checksum. A run takes the tables for
its own, so a second run beside it, or one after it was killed, just reads the whole log.
"""

import hashlib
import logging
from collections.abc import Mapping, Set
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, Self

import pyarrow as pa

from ineq_core.audit.experiment import Experiment
from ineq_core.errors import counted
from ineq_core.warehouse.engine import HASHES, Engine, Kind, QueryError
from ineq_core.warehouse.sources import Sources
from ineq_core.warehouse.templates import Sql, source_of, union

progress = logging.getLogger("ineq.progress")


class Kept:
    modulus = HASHES

    @classmethod
    def take(cls, engine: Engine, sources: Sources, night: date) -> Self | None:
        taken = engine.take_kept()
        if engine.keeps and engine.project.engine.keep_entries:
            return cls(engine, sources, night, taken)
        return None

    def __init__(self, engine: Engine, sources: Sources, night: date, taken: list[Sql]) -> None:
        """`taken` is what the last night left: a table of contents, then each share's sightings."""
        self._engine, self._sources, self._taken = engine, sources, taken
        self.settled = night + timedelta(1 - max(engine.project.late_days, 1))
        """Later rows are still arriving, and will be read again."""
        columns: dict[str, Kind] = {
            "unit_id": "text" if sources.ids_are_text else sources.log_id_kind,
            "assigned_at": sources.assigned_at_kind,
        }
        texts = ["variant", *["segment"] * sources.has_segments]
        texts += ["cluster_id"] * sources.has_clusters
        self.row_hash = engine.row_hash(columns | dict.fromkeys(texts, "text"))
        self._shares = engine.shares(sources.id_kinds)
        zone = engine.project.timezone.key
        self._layout = source_of("sightings"), columns, self.row_hash, self._shares, zone
        self.tables: list[Sql] = []
        """Each share's kept sightings, if any are of use."""
        self.until: date | None = None
        """They stand for the rows before this day."""
        self.numbers: dict[int, int] = {}
        """The `experiment_no` that each experiment has in them."""
        self.stale: list[int] = []
        """The experiments whose older rows must be read too."""
        self.names: list[str] = []
        """The experiments' names among the older rows, but for those that are not due."""
        self._tonights: list[Sql] = []

    def verify(self, experiments: Mapping[int, Experiment], declared: Set[str]) -> None:
        if len(self._taken) == 1 + len(self._shares):
            with suppress(QueryError):  # Reading the whole log will find the cause, if it lasts.
                self._verify(experiments, declared)

    def _verify(self, experiments: Mapping[int, Experiment], declared: Set[str]) -> None:
        contents, *tables = self._taken
        rows = self._engine.fetch("kept/contents", contents=contents).rows
        until = min((settled for *_, settled in rows), default=date.max)
        kept_no = {settings: number for number, settings, _ in rows}
        candidates = {
            number: kept_no[settings]
            for number, each in experiments.items()
            if (settings := self._settings(each)) in kept_no and each.window.closes > until
        }
        if not candidates or until > self.settled:
            return
        log = {"assignments": self._sources.assignments, "row_hash": self.row_hash}
        others = pa.array(declared - {each.name for each in experiments.values()}, pa.string())
        not_due = self._engine.load("not_due", pa.table({"experiment": others}))
        in_log = self._checksums("kept/in_log", until=until, not_due=not_due, **log)
        in_sightings = self._checksums("kept/in_sightings", sightings=union(tables))
        for number, each in experiments.items():
            found = in_log.get(each.name)
            if number in candidates and in_sightings.get(candidates[number]) == found:
                self.numbers[number] = candidates[number]
            elif found:
                self.stale.append(number)
        self.tables, self.until, self.names = tables, until, list(filter(None, in_log))
        spared = counted(len(experiments) - len(self.stale), "experiment")
        progress.info("Reading the log from %s on, for %s with no older change", until, spared)

    def _checksums(self, name: str, **parameters: object) -> dict[Any, tuple[int, int]]:
        rows = self._engine.fetch(name, modulus=self.modulus, **parameters).rows
        return {key: (int(settled), int(checksum)) for key, settled, checksum in rows}

    def replace(self, experiments: Mapping[int, Experiment], tables: list[Sql]) -> None:
        """With tonight's sightings."""
        contents = {
            "experiment_no": pa.array(list(experiments), pa.int32()),
            "settings": list(map(self._settings, experiments.values())),
            "settled": [self.settled] * len(experiments),
        }
        self._tonights = [self._engine.load("contents", pa.table(contents)), *tables]

    def leave(self) -> None:
        """Once the run has no more use for the sightings."""
        if self._tonights:
            self._engine.leave_kept(self._tonights)
        self._engine.drop(*self._taken, *self._tonights[:1])

    def _settings(self, experiment: Experiment) -> str:
        """All that shapes its sightings, other than the rows."""
        own = experiment.name, experiment.start, experiment.assigned_from
        return hashlib.sha256(repr((*self._layout, *own)).encode()).hexdigest()
