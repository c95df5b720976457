"""Draws each shader's ratio to Mesa, from the best to the worst, as a small SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from comparison import Comparison

COLOURS = ["#1f6fd0", "#0f9d8f", "#c28a00", "#d1402f"]
WIDTH, HEIGHT, LEFT, TOP = 300, 190, 48, 30
POINTS = 100


@dataclass(frozen=True)
class Panel:
    column: str
    title: str
    ticks: Sequence[float]  # The scale is logarithmic. What lies beyond it is drawn at its edge.

    def y(self, ratio: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return TOP + HEIGHT * math.log(high / min(max(ratio, low), high)) / math.log(high / low)


PANELS = [Panel("compile_us", "Compile time over Mesa's", (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)),
          Panel("instructions", "Instructions over Mesa's", (0.25, 0.5, 0.75, 1, 1.5, 2))]


def curve(panel: Panel, ratios: Sequence[float], colour: str) -> str:
    ordered = sorted(ratios)
    points = " ".join(
        f"{LEFT + WIDTH * i // POINTS},{panel.y(ordered[i * (len(ordered) - 1) // POINTS]):.0f}"
        for i in range(POINTS + 1))
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.8"/>'


def panel_elements(panel: Panel, comparisons: Sequence[Comparison]) -> list[str]:
    elements = [f'<text x="{LEFT}" y="18" font-weight="bold">{panel.title}</text>',
                f'<text x="{LEFT + WIDTH // 2}" y="{TOP + HEIGHT + 16}" text-anchor="middle">'
                "shaders, from the best to the worst</text>"]
    for tick in panel.ticks:
        y = round(panel.y(tick))
        elements += [f'<path d="M{LEFT} {y}h{WIDTH}" stroke="{"#333" if tick == 1 else "#ddd"}"/>',
                     f'<text x="{LEFT - 6}" y="{y + 4}" text-anchor="end">{tick}</text>']
    for comparison, colour in zip(comparisons, COLOURS):
        if ratios := comparison.ratios(panel.column):
            elements.append(curve(panel, list(ratios.values()), colour))
    return elements


def draw(comparisons: Sequence[Comparison]) -> str:
    panels = [panel for panel in PANELS if any(each.ratios(panel.column) for each in comparisons)]
    step = LEFT + WIDTH + 16
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{step * len(panels)}" '
             f'height="{TOP + HEIGHT + 46}" font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="#fff"/>']
    for i, panel in enumerate(panels):
        lines += [f'<g transform="translate({step * i})">', *panel_elements(panel, comparisons),
                  "</g>"]
    legend = "".join(f'<tspan dx="{12 if i else 0}" fill="{colour}">{escape(each.label)}</tspan>'
                     for i, (each, colour) in enumerate(zip(comparisons, COLOURS)))
    lines += [f'<text x="{LEFT}" y="{TOP + HEIGHT + 37}" font-weight="bold">{legend}</text>',
              "</svg>", ""]
    return "\n".join(lines)
