"""Draws line charts with logarithmic axes as one SVG picture."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape

Curve = dict[int, float]

COLOURS = ["#d1495b", "#00798c", "#edae49", "#66a182", "#8d96a3", "#2e4057"]
COLUMNS, WIDTH, HEIGHT = 3, 320, 240
LEFT, RIGHT, TOP, BOTTOM = 50, 305, 28, 212
LEGEND_HEIGHT = 26


@dataclass
class Chart:
    title: str
    curves: dict[str, Curve]  # the same libraries in each chart, in the same order
    name_of: Callable[[int], str]  # a place on the horizontal axis


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def line(points: list[tuple[float, float]], colour: str, width: float = 1) -> str:
    path = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (end - start) * math.log(value / low) / (math.log(high / low) or 1)


def shapes(chart: Chart) -> Iterator[str]:
    yield text((LEFT + RIGHT) / 2, 16, chart.title)
    places = sorted({place for curve in chart.curves.values() for place in curve})
    values = [value for curve in chart.curves.values() for value in curve.values()]
    if not places:
        return
    decades = range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    across = scale(places[0], places[-1], LEFT, RIGHT)
    up = scale(10.0 ** decades[0], 10.0 ** decades[-1], BOTTOM, TOP)
    for value in (10.0**decade for decade in decades):
        yield line([(LEFT, up(value)), (RIGHT, up(value))], "#ddd")
        yield text(LEFT - 4, up(value) + 4, f"{value:g}", "end")
    powers = [place for place in places if place.bit_count() == 1]
    for place in powers[:: len(powers) // 7 + 1]:
        yield text(across(place), BOTTOM + 16, chart.name_of(place))
    for index, curve in reversed(list(enumerate(chart.curves.values()))):
        points = [(across(place), up(value)) for place, value in sorted(curve.items())]
        yield line(points, COLOURS[index % len(COLOURS)], 1.2 if index else 2.4)


def picture(charts: list[Chart]) -> str:
    width = COLUMNS * WIDTH
    height = math.ceil(len(charts) / COLUMNS) * HEIGHT + LEGEND_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        ' font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    for index, name in enumerate(charts[0].curves):
        parts.append(
            text(LEFT + 110 * index, 16, f"— {name}", "start", COLOURS[index % len(COLOURS)])
        )
    for index, chart in enumerate(charts):
        x, y = index % COLUMNS * WIDTH, index // COLUMNS * HEIGHT + LEGEND_HEIGHT
        parts += [f'<g transform="translate({x},{y})">', *shapes(chart), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
