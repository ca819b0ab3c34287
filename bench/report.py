"""Tables, the chart, and their places in docs/performance.md."""

import math
import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def markdown(self) -> str:
        widths = [max(3, *(len(row[i]) for row in [self.header, *self.rows])) for i in range(len(self.header))]

        def line(cells: list[str]) -> str:
            padded = [cells[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(cells[1:], widths[1:]))]
            return "| " + " | ".join(padded) + " |\n"

        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        return "".join(line(cells) for cells in [self.header, rule, *self.rows])


def figure(value: float | None) -> str:
    """Three significant digits, or a dash for what was not measured."""
    if value is None:
        return "-"
    return f"{value:.{max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0}f}"


def ratio(above: float | None, below: float | None) -> str:
    return figure(above / below) + "x" if above and below else "-"


def chart(speedups: dict[str, float]) -> str:
    """Horizontal bars on a logarithmic scale, which start at 1x."""
    left, top, step, span = 130, 52, 18, 520
    low = min(-1, math.floor(math.log2(min(speedups.values()))))
    high = math.ceil(math.log2(max(2.0, *speedups.values())))
    bottom = top + step * len(speedups)

    def position(speedup: float) -> float:
        return left + span * (math.log2(speedup) - low) / (high - low)

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 60}" height="{bottom + 12}"'
        ' font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(left, 18, "start", "Speed of cl2cm relative to the fastest peer on each kernel"),
    ]
    for power in range(low, high + 1):
        x = position(2.0**power)
        parts.append(f'<path d="M{x:.0f} {top - 4}V{bottom}" stroke="{"#222" if power == 0 else "#ddd"}"/>')
        parts.append(text(x, top - 10, "middle", f"{2.0**power:g}x"))
    for row, (name, speedup) in enumerate(sorted(speedups.items(), key=lambda item: -item[1])):
        y = top + row * step
        start, end = sorted([position(1), position(speedup)])
        colour = "#2a78b5" if speedup >= 1 else "#c8553d"
        parts.append(f'<rect x="{start:.0f}" y="{y + 2}" width="{end - start:.0f}" height="13" fill="{colour}"/>')
        parts += [text(left - 8, y + 13, "end", name), text(end + 5, y + 13, "start", figure(speedup) + "x")]
    return "\n".join([*parts, "</svg>\n"])


def replace_section(page: Path, name: str, text: str) -> None:
    pattern = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    updated, count = pattern.subn(lambda match: match[1] + text + match[2], page.read_text())
    if count != 1:
        raise SystemExit(f"{page} has no place for the section '{name}'")
    page.write_text(updated)
