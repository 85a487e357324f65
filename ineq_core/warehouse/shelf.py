"""Where an engine that runs on this machine leaves a run's entries for its later tasks."""

import hashlib
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from ineq_core.config import Project


class FileShelf:
    def __init__(self, project: Project) -> None:
        owner = hashlib.sha256(f"{project.folder} {project.schema_name}".encode()).hexdigest()
        self._root, self._prefix = Path(tempfile.gettempdir()), f"ineq-entries-{owner[:12]}-"

    def new_paths(self, run_key: str, count: int) -> list[Path]:
        folder = self._root / f"{self._prefix}{run_key}"
        folder.mkdir(mode=0o700)  # it will hold unit ids
        return [folder / f"{number:02}.parquet" for number in range(count)]

    def paths(self, run_key: str) -> list[Path]:
        return sorted(self._root.glob(f"{self._prefix}{run_key}/*.parquet"))

    def clear(self, but: Collection[str]) -> None:
        for folder in self._root.glob(f"{self._prefix}*"):
            if folder.name.removeprefix(self._prefix) not in but:
                shutil.rmtree(folder, ignore_errors=True)
