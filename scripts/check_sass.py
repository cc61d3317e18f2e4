#!/usr/bin/env python3
"""Looks through the machine code of CUDA programs for a fault in ptxas's scheduling.

To choose between zero and another 64-bit value, ptxas may clear a register pair with CS2R and then
write it under a predicate. It times the next read by that write alone, so when the predicate is
false the read can come before the clear has landed, and gets whatever the register held. On an H100
that gave wrong addresses at a distance of 5 cycles. The pattern appears with ptxas 12.2 to 13.2,
for sm_75 to sm_100.

The cure is in the source: make the choice in 32 bits, or by arithmetic.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Instruction(NamedTuple):
    predicated: bool
    name: str
    operands: list[str]
    stall: int


def kernels(listing: Iterable[str]) -> Iterator[tuple[str, list[Instruction]]]:
    """Reads cuobjdump's listing. An instruction takes two lines, and the second has its stall."""
    name, text = "", ""
    code: list[Instruction] = []
    for line in listing:
        if "Function :" in line:
            if code:
                yield name, code
            name, code = line.split(":")[1].strip(), []
        elif match := re.match(r"\s+/\*[0-9a-f]{4,}\*/\s+(.*?)\s*;", line):
            text = match[1]
        elif text and (match := re.match(r"\s+/\* 0x([0-9a-f]{16}) \*/", line)):
            operation, _, operands = re.sub(r"^@\S+\s+", "", text).partition(" ")
            stall = (int(match[1], 16) >> 41) & 15
            code.append(Instruction(text[0] == "@", operation, operands.split(","), stall))
            text = ""
    if code:
        yield name, code


def read_cubin(cubin: Path) -> Iterator[tuple[str, list[Instruction]]]:
    """The mangled name and the code of each kernel in one file."""
    command = ["cuobjdump", "--dump-sass", str(cubin)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"cannot read {cubin.name}: {done.stderr.strip()}")
    return kernels(done.stdout.splitlines())


def registers(operands: list[str]) -> set[int]:
    return {int(number) for number in re.findall(r"\bR(\d+)", ",".join(operands))}


def safe_cycles(architecture: int) -> int:
    """How long after a clear its registers may be read.

    Up to Ada that is CS2R's latency, in the tables that NVIDIA gave Mesa. For later cards it is
    what ptxas leaves on an H100 within a basic block, with no predicated write in between.
    """
    return 6 if architecture < 90 else 13


def reads_too_early(code: list[Instruction], clear: int, safe: int) -> bool:
    (low,) = registers(code[clear].operands)
    pending = {low, low + 1}
    cycles = code[clear].stall
    for instruction in code[clear + 1 : clear + 1 + safe]:
        leaves = instruction.name.startswith(("BRA", "EXIT")) and not instruction.predicated
        if cycles >= safe or leaves:
            break
        written = 0 if instruction.name.startswith(("ST", "RED")) else 1
        if pending & registers(instruction.operands[written:]):
            return True
        if not instruction.predicated:
            pending -= registers(instruction.operands[:written])
        cycles += instruction.stall
    return False


def at_risk(code: list[Instruction], architecture: int) -> bool:
    return any(
        instruction.name == "CS2R"
        and "SRZ" in instruction.operands[1]
        and reads_too_early(code, index, safe_cycles(architecture))
        for index, instruction in enumerate(code)
    )


def examine(cubin: Path) -> list[tuple[str, bool]]:
    """Each kernel of one file, and whether it is at risk."""
    architecture = int(re.findall(r"\.sm_(\d+)", cubin.name)[-1])
    return [(name, at_risk(code, architecture)) for name, code in read_cubin(cubin)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, nargs="+")
    options = parser.parse_args()
    if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
        print("cuobjdump and nvdisasm are needed")
        return 77
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as workers:
        for program in options.programs:
            command = ["cuobjdump", "--extract-elf", "all", str(program.resolve(strict=True))]
            # This fails for a program with no kernels, which leaves nothing to check.
            subprocess.run(
                command, cwd=tempfile.mkdtemp(dir=scratch), capture_output=True, check=False
            )
        cubins = Path(scratch).glob("*/*.cubin")
        found = [kernel for each in workers.map(examine, cubins) for kernel in each]
    if not found:
        print("there is no machine code to check")
        return 77
    risky = sorted(name for name, is_risky in found if is_risky)
    print(*risky, f"{len(risky)} of {len(found)} kernels read a cleared register early", sep="\n")
    return 1 if risky else 0


if __name__ == "__main__":
    sys.exit(main())
