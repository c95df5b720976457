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
    units_per_piece: int
    piece: Callable[[int], str]


SHAPES = [
    Shape("kept-loops", "loops", 1000, 1,
          lambda k: f"for (i = 0u; i < n; ++i) a = a * {2 * k + 3}u + i;"),
    Shape("unrolled-loops", "loops", 1000, 1,
          lambda k: f"for (i = 0u; i < 3u; ++i) a = (a >> 1) ^ (a * {2 * k + 3}u + i);"),
    Shape("two-exit-loops", "loops", 1000, 1,
          lambda k: f"for (i = 0u; i < 2u; ++i) {{ if (a == b) break; a = data[a] + {k}u; }}"),
    Shape("arithmetic", "instructions", 10000, 4,
          lambda k: f"a = a * {2 * k + 3}u + b; b = (b >> 1) ^ a;"),
    Shape("memory", "instructions", 10000, 5,
          lambda k: f"a += data[b + {k}u]; data[id + {64 * k}u] = a;"),
    Shape("branches", "instructions", 10000, 5,
          lambda k: f"if (a > {k}u) {{ data[b] = a; a -= b; }}"),
]


@dataclass
class Measurement:
    milliseconds: float
    megabytes: float
    passes: dict[str, float]  # Milliseconds over all runs of each.


def shader_text(shape: Shape, size: int) -> str:
    count = size // shape.units_per_piece
    return HEAD + "".join(f"  {shape.piece(k % CONSTANTS)}\n" for k in range(count)) + TAIL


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


def run(settings: Settings, scratch: Path, match: str) -> int:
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
    return 0
