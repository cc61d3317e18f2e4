#!/usr/bin/env python3
"""Runs the motion example on a video, and compares its background with OpenCV's.

Needs NumPy and OpenCV: pip install opencv-python-headless
"""

import argparse
import contextlib
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

TOLERANCE = 1e-3


def decode(video: Path, gray: bool) -> Iterator[MatLike]:
    capture = cv2.VideoCapture(str(video))
    while True:
        more, frame = capture.read()
        if not more:
            return
        yield cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if gray else frame


def compare(program: Path, video: Path, weight: float, gray: bool, folder: Path) -> float:
    """Returns the largest difference between the two backgrounds."""
    frames = decode(video, gray)
    first = next(frames, None)
    if first is None:
        sys.exit(f"check_motion: cannot decode {video}")
    expected = first.astype(np.float32)
    raw = folder / "background.f32"
    command = [
        str(program.resolve()),
        "-",
        f"--size={first.shape[1]}x{first.shape[0]}",
        f"--format={'gray' if gray else 'bgr24'}",
        f"--weight={weight}",
        f"--background={folder / 'background.png'}",
        f"--motion={folder / 'motion.png'}",
        f"--raw-background={raw}",
    ]
    motion = subprocess.Popen(command, stdin=subprocess.PIPE)
    assert motion.stdin is not None
    # If the program stops early, it has said why.
    with contextlib.suppress(BrokenPipeError), motion.stdin as pipe:
        for frame in itertools.chain([first], frames):
            pipe.write(frame.tobytes())
            cv2.accumulateWeighted(frame, expected, weight)
    if motion.wait() != 0:
        sys.exit(f"check_motion: {program} failed with status {motion.returncode}")
    got = np.fromfile(raw, np.float32).reshape(expected.shape)
    return float(np.abs(got - expected).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built example: build/examples/motion")
    parser.add_argument("video", type=Path, help="any video that OpenCV can decode")
    parser.add_argument("--weight", type=float, default=0.02, help="default: %(default)s")
    parser.add_argument("--gray", action="store_true", help="use one channel")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the pictures there")
    options = parser.parse_args()
    if not options.program.is_file():
        parser.error(f"{options.program} does not exist; scripts/run builds it")

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        worst = compare(options.program, options.video, options.weight, options.gray, folder)
    passed = worst <= TOLERANCE
    verdict = "within" if passed else "FAILED, not within"
    print(f"Largest difference from cv2.accumulateWeighted: {worst:.3g} ({verdict} {TOLERANCE})")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
