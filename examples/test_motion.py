#!/usr/bin/env python3
"""Tests the motion example from outside. Usage: test_motion.py PROGRAM CASE"""

import os
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SKIPPED = 77
PROGRAM = str(Path(sys.argv[1]).resolve())


def run(arguments: str, stdin: bytes = b"") -> tuple[int, str]:
    """Returns the exit status and the messages."""
    done = subprocess.run(
        [PROGRAM, *arguments.split()], input=stdin, capture_output=True, check=False
    )
    return done.returncode, (done.stdout + done.stderr).decode()


def expect(status: int, message: str, arguments: str, stdin: bytes = b"") -> None:
    """Checks how a run ends, and that one which fails changes no file."""
    before = files()
    got, output = run(arguments, stdin)
    if got == SKIPPED and status != SKIPPED:
        print(output)
        sys.exit(SKIPPED)
    assert got == status and message in output, f"motion {arguments}: exit {got}: {output}"
    assert status == 0 or files() == before, f"motion {arguments} failed but changed files"


def files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def read_png(name: str) -> tuple[int, int, bytes]:
    """Returns the width, height and pixels of an unfiltered PNG, after verifying its checksums."""
    data = Path(name).read_bytes()
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks: dict[bytes, bytes] = {}
    at = 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4], "big")
        assert zlib.crc32(data[at + 4 : end]) == int.from_bytes(data[end : end + 4], "big")
        kind = data[at + 4 : at + 8]
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : end]
        at = end + 4
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    width, height, _, colour_type = struct.unpack(">IIBB", chunks[b"IHDR"][:10])
    stride = 1 + width * {0: 1, 2: 3}[colour_type]
    rows = bytearray(zlib.decompress(chunks[b"IDAT"]))
    assert len(rows) == stride * height and not any(rows[::stride])
    del rows[::stride]
    return width, height, bytes(rows)


def read_floats(name: str) -> list[float]:
    return [value for (value,) in struct.iter_unpack("f", Path(name).read_bytes())]


def finds_a_known_background() -> None:
    Path("in").write_bytes(bytes([0, 200, 100, 200, 225, 0]))
    expect(0, "3 frames in", "in --size 2x1 --format gray --weight 0.25 --raw-background raw")
    assert read_floats("raw") == [75, 150]
    assert read_png("background.png") == (2, 1, bytes([75, 150]))
    assert read_png("motion.png") == (2, 1, bytes([200, 200]))


def keeps_frames_in_order_round_the_ring() -> None:
    length = 37 * 5 * 3
    frames = [bytes((i * 7 + n * n * 31) % 256 for i in range(length)) for n in range(14)]
    # With a weight of one half, every value is exact in 32 bits.
    background = [float(value) for value in frames[0]]
    motion = b""
    for frame in frames:
        motion += bytes(round(abs(new - old)) for new, old in zip(frame, background))
        background = [(new + old) / 2 for new, old in zip(frame, background)]
    arguments = "- --size=37x5 --weight=0.5 --raw-background=raw --raw-motion=moved"
    expect(0, "14 frames in", arguments, b"".join(frames))
    assert read_floats("raw") == background
    assert Path("moved").read_bytes() == motion
    assert read_png("motion.png")[2] != bytes(length)


def writes_pictures_in_true_colours() -> None:
    for name, rgb in ("bgr24", [3, 2, 1]), ("rgb24", [1, 2, 3]):
        expect(0, "Wrote b.png", f"- --size 1x1 --format {name} --background b.png", b"\1\2\3")
        assert read_png("b.png") == (1, 1, bytes(rgb))


def stops_at_the_frame_limit() -> None:
    expect(0, "2 frames in", "- --size 1x1 --format gray --weight 1 --frames 2", b"\1\2\3")
    assert read_png("background.png") == (1, 1, b"\2")


def makes_its_own_scene() -> None:
    expect(0, "frames/s", "--size 200x120 --frames 6")
    assert set(files()) == {"background.png", "motion.png"}
    width, height, motion = read_png("motion.png")
    assert (width, height) == (200, 120)
    assert 0.01 < sum(value > 20 for value in motion) / len(motion) < 0.25
    assert len(set(read_png("background.png")[2])) > 50


def refuses_a_short_last_frame() -> None:
    Path("background.png").write_bytes(b"an earlier result")
    message = "frame 7 has 5 bytes, but 2x2 bgr24 needs 12"
    expect(1, message, "- --size 2x2 --raw-motion moved", bytes(6 * 12 + 5))
    expect(1, "standard input is empty", "- --size 2x2")


def refuses_a_wrong_size_or_file() -> None:
    Path("in").write_bytes(bytes(3 * 4 * 4 * 3))
    Path("empty").touch()
    expect(1, "--size or --format is wrong", "in --size 5x4")
    expect(1, "frame 1 has 144 bytes, but 640x480 bgr24 needs 921600", "in --size 640x480")
    expect(1, "empty is empty", "empty --size 4x4")
    expect(1, "cannot read missing: No such file", "missing --size 4x4")


def refuses_bad_options() -> None:
    expect(0, "Usage: motion", "--help")
    expect(2, "unknown option --colour", "--colour red")
    expect(2, "--size needs a value", "--size")
    expect(2, "--motion needs a value", "--motion --frames 3")
    for size in "640", "0x4", "4x-4", "4x4x3", "99999999999x1":
        expect(2, "--size takes WIDTHxHEIGHT", f"--size {size}")
    for weight in "1.5", "-0.1", "nan", "0.1x":
        expect(2, "--weight takes a number from 0 to 1", f"--weight {weight}")
    expect(2, "--frames takes a number", "--frames 0")
    expect(2, "unknown pixel format 'yuv420p'", "--format yuv420p")
    expect(2, "give --size", "in")
    expect(2, "only one input", "a b --size 4x4")
    expect(2, "./in is named twice", "in --size 4x4 --motion ./in")


def refuses_an_unwritable_output() -> None:
    Path("folder").mkdir()
    expect(1, "cannot write missing/m.png: No such file", "--size 8x8 --motion missing/m.png")
    expect(1, "cannot write folder: Is a directory", "--size 8x8 --raw-motion folder")


def leaves_nothing_when_a_write_fails() -> None:
    # With SIGXFSZ ignored, a write past the limit on a file's size fails as on a full disk.
    limited = 'trap "" XFSZ; ulimit -f 16; exec "$0" --size 40x40 --frames 1 --raw-background raw'
    done = subprocess.run(["sh", "-c", limited, PROGRAM], capture_output=True, check=False)
    if done.returncode == SKIPPED:
        sys.exit(SKIPPED)
    assert done.returncode == 1 and b"cannot write raw" in done.stderr, done
    assert not files()


def says_when_there_is_no_gpu() -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    expect(SKIPPED, "no GPU", "--size 8x8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        globals()[sys.argv[2]]()
