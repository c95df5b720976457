"""`caprock loops` on GLSL, through the whole front end."""

import json
import random
from pathlib import Path

import pytest
from conftest import all_targets, run, to_spirv

HEAD = """#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint n; uint data[]; };
layout(push_constant) uniform Push { int m; };
"""


def loops_of(text, *arguments):
    Path("a.comp").write_text(HEAD + text)
    return json.loads(run("loops", "--json", *arguments, "a.comp").out)["loops"]


@pytest.mark.parametrize("loop, exact, most", [
    ("for (uint i = 7u; i != 1705032711u; i += 3000000000u)", True, 2),
    ("for (int i = 10; i > 0; i -= 3)", True, 4),
    ("for (int i = 0; i < 2000000000; ++i)", True, 2000000000),
    ("for (float x = 0; x < 1.0; x += 0.1)", True, 10),
    ("for (uint i = 1u; i < 1000u; i *= 3u)", True, 7),
    ("for (uint i = 256u; i > 0u; i >>= 1)", True, 9),
    ("for (int i = 0, j = 9; i < j; ++i, --j)", True, 5),
    ("for (int i = 0; i < 0; ++i)", True, 0),
    ("for (int i = 0; i < min(m, 6); ++i)", False, 6),
    ("for (int i = 0; i < m % 4; ++i)", False, 3),
    ("for (int i = 0; i < (m > 0 ? 3 : 5); ++i)", False, 5),
    ("for (int i = 0; i < 7 && data[i] != 0u; ++i)", False, 7),
    ("for (int i = 0; i < 3 || i < 9; ++i)", True, 9),
    ("for (int i = 0; i < m; ++i)", False, None),
])
def test_counts(loop, exact, most):
    [row] = loops_of(f"void main() {{ {loop} data[1] += 1u; }}")
    assert (row["exact"], row["max_trip_count"], row["infinite"]) == (exact, most, False)
    assert (row["reason"] is None) == exact


def test_one_row_for_each_inlined_copy(target):
    rows = loops_of("""void sum(int count) {
        for (int i = 0; i < count; ++i) { if (data[i] == 0u) continue; n += data[i]; }
    }
    void main() {
        sum(3);
        switch (m) { case 1: sum(100); break; case 2: return; }
        for (uint i = 0u; i != 1u; i += 2u) n += 1u;
    }""", "-t", target)
    assert [(row["function"], row["line"], row["max_trip_count"], row["infinite"],
             row["unroll"]["action"]) for row in rows] == [
        ("sum", 6, 3, False, "unroll"), ("sum", 6, 100, False, "keep"),
        ("main", 11, None, True, "keep")]
    assert rows[0]["id"] == rows[1]["id"] != rows[2]["id"]


def test_guess_and_early_return():
    guessed, returning = loops_of("""void main() {
        uint table[5];
        for (int i = 0; i < m; ++i) table[i] = data[i];
        for (int i = 0; i < 4; ++i) { if (table[i] == 0u) return; n += 1u; }
    }""")
    assert (guessed["guessed"], guessed["guessed_trip_count"]) == (True, 5)
    assert (returning["exact"], returning["max_trip_count"]) == (False, 4)


def test_without_debug_lines(shader):
    to_spirv(shader, "a.spv")
    [row] = json.loads(run("loops", "--json", "a.spv").out)["loops"]
    assert row["line"] is None
    assert f"a.spv: loop %{row['id']} in main\n  trips    exactly 2\n" in run("loops", "a.spv").out


def test_short_loops_are_all_unrolled_even_if_they_wrap(target):
    generator = random.Random(4)
    lines, counts = [], []
    for k in range(160):
        trips, start = generator.randint(2, 14), generator.randrange(100)
        step = generator.randrange(1, 2**32, 2) if k % 2 else generator.randint(1, 9)
        limit = (start + trips * step) % 2**32
        test = "!=" if k % 4 else "<"
        lines.append(f"for (uint i = {start}u; i {test} {limit}u; i += {step}u) n = n * 3u + i;")
        counts.append((trips, True, "unroll"))
    rows = loops_of("void main() {\n" + "\n".join(lines) + "}", "-t", target)
    assert [(r["max_trip_count"], r["exact"], r["unroll"]["action"]) for r in rows] == counts


@pytest.mark.skipif("cypress" not in all_targets(), reason="needs r600")
@pytest.mark.parametrize("trips, action", [(200, "unroll"), (1000, "keep")])
def test_r600_bounds_what_unroll_asks_for(trips, action):
    Path("a.comp").write_text(f"""#version 450
        #extension GL_EXT_control_flow_attributes : enable
        layout(binding = 0) buffer Data {{ uint a; }};
        void main() {{
          uint x = a;
          [[unroll]] for (uint i = 0; i < {trips}; ++i) {{ {"x = (x * x + i) ^ (x >> 3);" * 3} }}
          a = x;
        }}""")
    loop, = json.loads(run("loops", "-t", "cypress", "--json", "a.comp").out)["loops"]
    assert loop["unroll"]["action"] == action
