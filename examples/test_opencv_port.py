#!/usr/bin/env python3
"""Tests the opencv_port example from outside. Usage: test_opencv_port.py PROGRAM"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
PROGRAM = str(Path(sys.argv[1]).resolve())
WIDTH, HEIGHT, SIDE = 96, 64, 8


def write_scene() -> None:
    """Ten frames: from the second, a bright square jumps across a still, dark, noisy picture."""
    still = bytes(random.Random(7).choices(range(60), k=WIDTH * HEIGHT * 3))
    for n in range(10):
        frame = bytearray(still)
        for y in range(5 * n, 5 * n + SIDE if n else 0):
            at = (y * WIDTH + 9 * n) * 3
            frame[at : at + SIDE * 3] = bytes([180, 250, 90]) * SIDE
        Path(f"frame{n}.ppm").write_bytes(f"P6 {WIDTH} {HEIGHT} 255\n".encode() + frame)


def expect(status: int, arguments: str, *messages: str) -> None:
    """Checks how a run ends, and that it writes its picture only if it succeeds."""
    picture = Path("moving.png")
    picture.unlink(missing_ok=True)
    done = subprocess.run(
        [PROGRAM, *arguments.split()], capture_output=True, text=True, check=False
    )
    if done.returncode == SKIPPED:
        sys.exit(SKIPPED)
    output = done.stdout + done.stderr
    assert done.returncode == status and all(words in output for words in messages), done
    assert picture.exists() == (status == 0), done


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_scene()
        expect(
            0, "frame%d.ppm", "10 frames of 96x64", f" {SIDE * SIDE} pixels move", "at most 0 in"
        )
        expect(0, "frame%d.ppm --frames 1", "1 frames of", " 0 pixels move")
        expect(1, "missing.avi", "cannot open missing.avi")
        expect(1, "frame%d.ppm --output missing/moving.png", "cannot write missing/moving.png")
        expect(2, "", "name one video")
