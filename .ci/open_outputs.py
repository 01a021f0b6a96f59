#!/usr/bin/env python3
"""Open every workbook with openpyxl, and every Parquet file with pyarrow.

Usage: open_outputs.py FOLDER...
"""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import openpyxl
import pyarrow.parquet  # type: ignore[import-untyped]


def open_workbook(file: Path) -> None:
    """Read all sheets. The read-only mode would skip their validation rules."""
    with warnings.catch_warnings(action="error"):  # openpyxl warns of what it drops
        openpyxl.load_workbook(file)


def open_parquet(file: Path) -> None:
    """Read all rows, and check them against the schema."""
    pyarrow.parquet.read_table(file).validate(full=True)


OPENERS: dict[str, Callable[[Path], None]] = {
    "*.xlsx": open_workbook,
    "*.parquet": open_parquet,
}


def main(folders: list[str]) -> int:
    """Return 1 if a file does not open, or if there is none of a kind."""
    faults: list[str] = []
    for pattern, opener in OPENERS.items():
        files = [file for folder in folders for file in Path(folder).rglob(pattern)]
        if not files:
            faults.append(f"there is no {pattern} in {folders}; run `make all` first")
        for file in sorted(files):
            try:
                opener(file)
            except Exception as error:  # noqa: BLE001 (each library raises many kinds)
                faults.append(f"{file}: {error.__cause__ or error}")
        print(f"tried {len(files)} of {pattern}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
