#!/usr/bin/python3
"""Measures Sonde's costs, each beside its yardstick, and prints the tables of docs/performance.md.

It needs a build with -Dtests=true, Debian's python3-xlib, and 12 GB in the temporary folder. A line
whose program (lammps) or peer (linux-perf, hotspot, heaptrack, uftrace) is missing is left out.
"""
import argparse
import os
import sys
import tempfile
from pathlib import Path

import counting
import large
import recording
import scale
import shapes
import slowdown
from measuring import HERE, Setting

PARTS = {"recording": recording.report, "slowdown": slowdown.report, "counting": counting.report,
         "large": large.report, "scale": scale.report, "shapes": shapes.report}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="may be repeated")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--python", default=sys.executable, help="a CPython with debug information")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    setting = Setting(arguments.build.resolve(), arguments.python, arguments.repeats)
    for part in arguments.only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
            PARTS[part](setting)


if __name__ == "__main__":
    main()
