#!/usr/bin/env python3
"""Compiles the ```cpp blocks of README.md and docs/*.md, as they stand there, in one file.

A block's #include lines go to the top of the file, its functions and types to a namespace of its
own, and the rest into a function. prelude.hpp declares the names that each page assumes.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

# A sample that matches a pattern is compiled only where the condition holds.
CONDITIONS = {
    r"<<<|__global__|\bcuda[A-Z_:]|<cuda|\b(thrust|cub)::|mdspan": "defined(__CUDACC__)",
    r"dlpack": "__has_include(<dlpack/dlpack.h>)",
}
USES_OPENCV = r"\b(cv|gpu)::|opencv"
DEFINITION = r"(template|struct|class)\b|(?!else)\w[\w:<>,*& ]* [*&]?\w+\([^;=\[]*(\) \{|,)$"


@dataclass(frozen=True)
class Sample:
    page: Path
    line: int
    text: str

    def parts(self) -> dict[str, str]:
        """Its lines, as those for the "file", the "namespace" and the "function"."""
        parts = {"file": "", "namespace": "", "function": ""}
        in_definition = False
        for number, line in enumerate(self.text.splitlines(), self.line):
            code = line.partition("//")[0].rstrip()
            in_definition = in_definition or bool(re.match(DEFINITION, code))
            place = "namespace" if in_definition else "function"
            place = "file" if line.startswith("#include") else place
            # These hold every kernel of the OpenCV interface, and the tests link them anyway.
            if match := re.match(r"#include (<pitchmat/opencv/implementation.*>)", line):
                line = f"#if !__has_include({match[1]})\n#error no such header\n#endif"
            parts[place] += f'#line {number} "{self.page}"\n{line}\n'
            in_definition = in_definition and not re.match(r"\}|\S.*\};?$", code)
        return parts

    def guarded(self, code: str) -> str:
        needs = [need for pattern, need in CONDITIONS.items() if re.search(pattern, self.text)]
        return f"#if {' && '.join(needs) or 1}\n{code}#endif\n"


def samples() -> Iterator[Sample]:
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^ *```cpp\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
            yield Sample(page, text.count("\n", 0, block.start(1)) + 1, block[1])


def source(chosen: list[Sample], prelude: str) -> str:
    code = f'#include "{HERE / prelude}"\n'
    code += "".join(sample.guarded(sample.parts()["file"]) for sample in chosen)
    for sample in chosen:
        parts, page = sample.parts(), re.sub(r"\W", "_", sample.page.stem.lower())
        code += sample.guarded(
            f"namespace manual::{page}_page::line_{sample.line} {{\n{parts['namespace']}"
            f"void sample() {{\n{parts['function']}}}\n}}\n"
        )
    return code


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interface", choices=["native", "opencv"], help="which samples")
    parser.add_argument("compiler", nargs=argparse.REMAINDER, help="a command, without the file")
    options = parser.parse_args()
    opencv = options.interface == "opencv"
    chosen = [sample for sample in samples() if bool(re.search(USES_OPENCV, sample.text)) == opencv]
    if not chosen:
        sys.exit("no sample was found")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "samples.cu"
        file.write_text(source(chosen, "prelude_opencv.hpp" if opencv else "prelude.hpp"))
        paths = [f"-I{ROOT / 'include'}", "-isystem", f"{ROOT}/.tools/dlpack/include"]
        command = [*options.compiler, "-std=c++17", *paths, str(file), "-o", os.devnull]
        print(f"compiling {len(chosen)} samples", flush=True)
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
