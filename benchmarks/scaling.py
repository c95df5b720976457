"""Compiles generated shaders at two sizes, ten times apart, and shows what grows faster."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from runs import BenchmarkError, Settings, caprock_command, run_compiler

HEAD = """#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint n; };
void main() {
  uint id = gl_LocalInvocationIndex;
  uint a = data[id], b = data[id + 64u];
  uint i;
"""
TAIL = "  data[id] = a ^ b;\n}\n"
CONSTANTS = 500  # glslang, which is outside the measured time, is quadratic in distinct ones.
GROWTH = 10


@dataclass(frozen=True)
class Shape:
    name: str
    unit: str
    small: int
    statements: Callable[[int], list[str]]  # For a size.


def repeated(units: int, piece: Callable[[int], str]) -> Callable[[int], list[str]]:
    return lambda size: [piece(k % CONSTANTS) for k in range(size // units)]


def arithmetic(k: int) -> str:
    return f"a = a * {2 * (k % CONSTANTS) + 3}u + b; b = (b >> 1) ^ a;"


def nested(opening: Callable[[int], str], steps: int) -> Callable[[int], list[str]]:
    """Each level works before and after the next. Conditions are uniform, as hardware limits how
    deep divergent ones go."""
    def level(k: int) -> str:
        return " ".join(arithmetic(k * steps + step) for step in range(steps))
    return lambda depth: [*(f"{opening(k)} {level(k)}" for k in range(depth)),
                          *(f"{level(k)} data[id] = a; }}" for k in range(depth))]


def live_values(count: int, window: int) -> list[str]:
    """Each value comes from one chain and is read by another, `window` values later."""
    def make(k: int) -> str:
        return f"{arithmetic(k)} uint v{k} = a;" if k < count else ""

    def use(k: int) -> str:
        return f"b = (b ^ v{k}) * a;" if k >= 0 else ""
    return [f"{make(k)} {use(k - window)}" for k in range(count + window)]


SHAPES = [
    Shape("kept-loops", "loops", 1000, repeated(
        1, lambda k: f"for (i = 0u; i < n; ++i) a = a * {2 * k + 3}u + i;")),
    Shape("unrolled-loops", "loops", 1000, repeated(
        1, lambda k: f"for (i = 0u; i < 3u; ++i) a = (a >> 1) ^ (a * {2 * k + 3}u + i);")),
    Shape("two-exit-loops", "loops", 1000, repeated(
        1, lambda k: f"for (i = 0u; i < 2u; ++i) {{ if (a == b) break; a = data[a] + {k}u; }}")),
    Shape("arithmetic", "instructions", 5000, repeated(4, arithmetic)),
    Shape("memory", "instructions", 5000, repeated(
        5, lambda k: f"a += data[b + {k}u]; data[id + {64 * k}u] = a;")),
    Shape("branches", "instructions", 5000, repeated(
        5, lambda k: f"if (a > {k}u) {{ data[b] = a; a -= b; }}")),
    Shape("loop-exits", "exits", 1000, lambda count: [
        "for (i = 0u; i < n; ++i) {",
        *repeated(1, lambda k: f"a = data[a] + {k}u; if (a == b) break;")(count), "}"]),
    Shape("nested-ifs", "levels", 80, nested(lambda k: f"if (n > {k}u) {{", 4)),
    Shape("nested-loops", "levels", 20, nested(
        lambda k: f"for (uint i{k} = 0u; i{k} < n; ++i{k}) {{", 16)),
    Shape("long-pressure", "values", 800, lambda count: live_values(count, 600)),
    Shape("rising-pressure", "live values", 180, lambda count: live_values(count, count)),
]


@dataclass
class Measurement:
    milliseconds: float
    megabytes: float
    passes: dict[str, float]  # Milliseconds over all runs of each.


def shader_text(shape: Shape, size: int) -> str:
    return HEAD + "".join(f"  {line}\n" for line in shape.statements(size)) + TAIL


def measure(settings: Settings, scratch: Path, shape: Shape, size: int) -> Measurement:
    source = scratch / f"{shape.name}-{size}.comp"
    source.write_text(shader_text(shape, size))
    with (scratch / "passes.log").open("w+") as log:
        run = run_compiler(caprock_command(settings), settings.target, scratch, [source.name],
                           {**os.environ, "CAPROCK_DEBUG": "passes"}, log)
        log.seek(0)
        messages = log.read()
    row = run.rows[source.name]
    if row["status"] != "ok":
        raise BenchmarkError(f"{source.name}: {row['status']}\n{messages[-500:]}")
    passes: dict[str, float] = defaultdict(float)
    for name, microseconds in re.findall(r"^pass +\d+ (\S+) .* ([\d.]+) us$", messages, re.M):
        passes[name] += float(microseconds) / 1000 / settings.repeat
    return Measurement(float(row["compile_us"]) / 1000, run.peak_megabytes, passes)


def run(settings: Settings, scratch: Path, match: str) -> None:
    print(f"{settings.target}: linear growth is {GROWTH} times")
    for shape in SHAPES:
        if not re.search(match, shape.name):
            continue
        small = measure(settings, scratch, shape, shape.small)
        large = measure(settings, scratch, shape, shape.small * GROWTH)
        print(f"{shape.name}, {shape.small} to {shape.small * GROWTH} {shape.unit}: "
              f"{small.milliseconds:.0f} to {large.milliseconds:.0f} ms "
              f"({large.milliseconds / small.milliseconds:.1f} times), "
              f"{small.megabytes:.0f} to {large.megabytes:.0f} MB "
              f"({large.megabytes / small.megabytes:.1f} times)", flush=True)
        for name, late in large.passes.items():
            early = small.passes.get(name, 0)
            if late > 2 * GROWTH * early and late > large.milliseconds / 20:
                print(f"    {name}: {early:.1f} to {late:.1f} ms")
