#!/usr/bin/env python3
"""Draws some cases of a run of the benchmark, at 3840x2160, as an SVG bar chart."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from results import (
    CUB,
    LIMIT,
    NATIVE,
    NPP,
    OPENCV,
    BadInput,
    Figure,
    Job,
    Run,
    fastest,
    read_all,
    run_script,
)

CASES = {
    "Fill u8 x 3": ("set 8UC3", "whole"),
    "Copy u8 x 3": ("copy 8UC3", "whole"),
    "Masked copy of u8, region": ("copy_masked 8UC1", "roi"),
    "Convert u8 to f32, region": ("convert 8U-32F", "roi"),
    "Add f32": ("add 32FC1", "whole"),
    "Running average of u8, region": ("accumulate_weighted 8UC1", "roi"),
    "Sum of u8": ("sum 8UC1", "whole"),
    "exp(a/255) + exp(b/255)": ("exp_sum 8UC1", "whole"),
}
# The colours stay apart for colour-blind readers, and stand out on both backgrounds.
CONTENDERS = {
    "pitchmat": (NATIVE, "#2b7de9"),
    "OpenCV CUDA": (OPENCV, "#e69f00"),
    "NPP": (NPP, "#009e73"),
    "CUB": (CUB, "#cc79a7"),
}
# The chart has a background of its own, since a page's theme need not be the system's.
STYLE = """
text { font: 13px Helvetica, Arial, "DejaVu Sans", sans-serif; fill: #1f2328 }
.title { font-size: 16px; font-weight: bold } .small { font-size: 11px }
.card { fill: #fff; stroke: #d0d7de } .grid { stroke: #e4e8ec } .limit { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .card { fill: #161b22; stroke: #3d444d }
  .grid { stroke: #2a313a } .limit { stroke: #e6edf3 }
}
"""
WIDTH, MARGIN, LEFT, RIGHT, TOP, BAR, GAP = 800, 20, 230, 720, 100, 14, 14


@dataclass(frozen=True)
class Group:
    name: str
    bars: dict[str, Figure]
    limit: Figure | None


def groups_of(run: Run) -> Iterator[Group]:
    for name, (op, layout) in CASES.items():
        figures = run.get(Job(op, "2160p", layout), {})
        found = {label: fastest(figures, who) for label, (who, _) in CONTENDERS.items()}
        if bars := {label: figure for label, figure in found.items() if figure}:
            yield Group(name, bars, fastest(figures, LIMIT))


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{escape(words)}</text>'


def bar(x: float, y: float, length: float, label: str) -> str:
    size = f'width="{length:.1f}" height="{BAR - 2}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{CONTENDERS[label][1]}"/>'


def upright(x: float, top: float, bottom: float, style: str) -> str:
    return f'<path d="M{x:.1f} {top:.0f}V{bottom:.0f}" class="{style}" stroke-width="1.5"/>'


def legend(groups: list[Group]) -> Iterator[str]:
    x, y = MARGIN, TOP - 20
    for label in CONTENDERS:
        if any(label in group.bars for group in groups):
            yield bar(x, y - 10, BAR - 2, label)
            yield text(x + 18, y, label)
            x += 44 + 8 * len(label)
    yield upright(x, y - 12, y + 3, "limit")
    yield text(x + 8, y, "a plain copy of the same bytes")


def draw_group(group: Group, top: int, scale: float) -> Iterator[str]:
    bottom = top + BAR * len(group.bars)
    yield text(LEFT - 12, (top + bottom) / 2 + 3, group.name, anchor="end")
    for row, (label, figure) in enumerate(group.bars.items()):
        y = top + BAR * row
        yield bar(LEFT, y, figure.gb_per_s * scale, label)
        yield text(WIDTH - MARGIN, y + 10, f"{figure.us:.1f} µs", "small", "end")
    if group.limit:
        yield upright(LEFT + group.limit.gb_per_s * scale, top - 3, bottom + 1, "limit")


def draw(groups: list[Group], card: str) -> str:
    figures = [one for group in groups for one in (*group.bars.values(), group.limit) if one]
    most = max(1, *(figure.gb_per_s for figure in figures))
    unit = 10 ** math.floor(math.log10(most))
    step = unit / 2 if most < 4 * unit else unit
    ticks = math.ceil(most / step)
    scale = (RIGHT - LEFT) / (ticks * step)

    bars: list[str] = []
    y = TOP
    for group in groups:
        bars += draw_group(group, y, scale)
        y += BAR * len(group.bars) + GAP
    axis: list[str] = []
    for value in (tick * step for tick in range(ticks + 1)):
        axis.append(upright(LEFT + value * scale, TOP - 6, y - 6, "grid"))
        axis.append(text(LEFT + value * scale, y + 10, f"{value:,g}", "small", "middle"))
    height = y + 44
    title = "Speed at 3840x2160" + (f" on {card}" if card else "")
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
            f' viewBox="0 0 {WIDTH} {height}" role="img">',
            f"<title>{escape(title)}</title>",
            f"<style>{STYLE}</style>",
            f'<rect x="1" y="1" width="{WIDTH - 2}" height="{height - 2}" rx="8" class="card"/>',
            text(MARGIN, 30, title, "title"),
            text(MARGIN, 52, "Longer is faster. The time of one call is on the right."),
            *legend(groups),
            *axis,
            text((LEFT + RIGHT) / 2, y + 30, "GB/s of inputs and output", anchor="middle"),
            *bars,
            "</svg>\n",
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "csv", type=Path, nargs="+", help="a later file's jobs replace earlier ones"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, help="the SVG file to write")
    parser.add_argument("--card", default="", help="for the title: 'an H100'")
    options = parser.parse_args()
    groups = list(groups_of(read_all(options.csv)))
    if not groups:
        raise BadInput("the run has none of the chart's cases at 2160p")
    if options.output.resolve() in [path.resolve() for path in options.csv]:
        raise BadInput(f"{options.output} is also an input")
    draft = Path(f"{options.output}.part")
    try:
        draft.write_text(draw(groups, options.card), encoding="utf-8")
        draft.replace(options.output)
    except OSError as error:
        if draft.is_file():
            draft.unlink()
        raise BadInput(f"cannot write {options.output}: {error.strerror}") from error
    return 0


if __name__ == "__main__":
    run_script(main)
