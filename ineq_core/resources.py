"""ineq's own folders."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent


def folder(name: Literal["sql", "dags", "plugins"]) -> Path:
    """These sit beside the package in a checkout, and inside it in a wheel."""
    packaged = _PACKAGE / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def private_home(project_folder: Path) -> Path:
    """Where ineq keeps a project's own files, out of git's sight."""
    home = project_folder / ".ineq"
    home.mkdir(parents=True, exist_ok=True)
    if not (ignore := home / ".gitignore").exists():
        ignore.write_text("*\n")
    return home
