"""The `airflow` command, tuned for a short life."""

import gc
import sys

MIGRATE_FIRST = "--migrate-first"
"""Runs `db migrate` ahead of the command, and so loads Airflow once for both."""

if __name__ == "__main__":
    # Loading Airflow and Great Expectations makes millions of objects, and hardly any garbage.
    gc.set_threshold(200_000, 20, 100)
    from airflow.__main__ import main

    command = [argument for argument in sys.argv[1:] if argument != MIGRATE_FIRST]
    for arguments in [["db", "migrate"], command] if MIGRATE_FIRST in sys.argv else [command]:
        sys.argv = ["airflow", *arguments]
        main()
    gc.freeze()
