#!/usr/bin/env python3
"""Puts the sources that a build has left out (-Dunbuilt) through their compilers' front ends.

That finds nvcc's errors and warnings in a quarter of the time that compiling takes.
"""

from __future__ import annotations

import functools
import json
import re
import shlex
import sys
from pathlib import Path

from checks import Check, argument_parser, run, run_checks


def parse(command: str, source: str, directory: Path) -> None:
    words = shlex.split(re.sub(r" -(MD|c|(M[TQF]|o) \S+)(?= )", "", command))
    if source.endswith(".cu"):
        run(*words, "--ptx", "-fdevice-syntax-only", "-o", "/dev/null", cwd=directory)
    else:
        run(*words, "-fsyntax-only", cwd=directory)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a finished build's directory")
    options = parser.parse_args()
    checks: dict[str, Check] = {}
    for entry in json.loads((options.build / "compile_commands.json").read_text()):
        directory = Path(entry["directory"])
        if not (directory / entry["output"]).exists():
            name = f"{entry['output'].removesuffix('.o')} parses"
            checks[name] = functools.partial(parse, entry["command"], entry["file"], directory)
    return run_checks(checks, options)


if __name__ == "__main__":
    sys.exit(main())
