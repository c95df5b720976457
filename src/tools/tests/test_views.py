"""What a compile shows beside its code: source lines, remarks and shader-db lines."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY, all_targets, run, to_spirv

MAIN = """#version 450
#extension GL_GOOGLE_include_directive : enable
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { float data[]; };
#include "wave.glsl"
void main() {
  uint id = gl_LocalInvocationIndex;
  data[id] = wave(sqrt(data[id]));
}
"""
WAVE = "float wave(float x) {\n  return sin(x);\n}\n"
CROWDED = "\n".join([
    "#version 450", "layout(local_size_x = 8) in;",
    "layout(binding = 0) buffer Data { uint data[]; };",
    "void main() {", "uint a = data[gl_LocalInvocationIndex];",
    *(f"uint kept{k} = a = data[a];" for k in range(40)),
    *(f"a = data[a] ^ kept{k};" for k in range(40)),
    "data[gl_LocalInvocationIndex] = a; }"])

INTEL_LINE = (r"CS SIMD(?P<simd>\d+) shader: (?P<instructions>\d+) inst, (?P<loops>\d+) loops, "
              r"(?P<cycles>\d+) cycles, (?P<spills>\d+):[1-9]\d* spills:fills, 8\d sends, "
              r"scheduled with mode \S+, Promoted \d+ constants, compacted \d+ to \d+ bytes\.")
NVIDIA_LINE = (r"type: 5, local: (?P<spills>\d+), shared: 0, gpr: (?P<registers>\d+), "
               r"inst: (?P<instructions>\d+), bytes: \d+, cached: 0")
R600_LINE = (r"CS shader: \d+ dw, (?P<registers>\d+) gprs, (?P<cycles>\d+) alu_groups, "
             r"(?P<loops>\d+) loops, \d+ cf, 0 stack")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    (folder / "a.comp").write_text(CROWDED)
    subprocess.run(["glslangValidator", "-V", "-g", "--quiet", "a.comp", "-o", "a.spv"], cwd=folder,
                   check=True)
    return folder / "a.spv"


def compile_crowded(target, crowded, *arguments):
    limit = 6 if target in ("cypress", "cayman") else 24
    return run("compile", "-t", target, "--register-limit", limit, crowded, *arguments)


def test_listing_has_each_instruction_under_its_line():
    Path("a.comp").write_text(MAIN)
    Path("wave.glsl").write_text(WAVE)
    listing = run("compile", "-t", "all", "--source", "a.comp").out
    comment = re.compile(r"^// (?:a\.comp|wave\.glsl):\d+: .*\n", re.M)
    assert comment.sub("", listing) == run("compile", "-t", "all", "--emit", "asm", "a.comp").out

    found = {"sin": [], "sqt|sqrt": []}
    for row in listing.splitlines():
        if row.startswith("//"):
            place = row
        for mnemonic, places in found.items():
            if not row.startswith("//") and re.search(rf"[. ]({mnemonic})", row, re.I):
                places.append(place)
    assert set(found["sin"]) == {"// wave.glsl:2: return sin(x);"}
    assert set(found["sqt|sqrt"]) == {"// a.comp:8: data[id] = wave(sqrt(data[id]));"}
    assert len(found["sin"]) >= len(all_targets())


def test_listing_with_source_in_a_file_still_assembles(target, shader):
    run("compile", "-t", target, "--source", "-o", "a.asm", shader)
    assert "// a.comp:7: data[" in Path("a.asm").read_text()
    run("asm", "-t", target, "a.asm", "-o", "b.bin")
    assert Path("b.bin").read_bytes() == run("compile", "-t", target, "--emit", "bin", shader).bytes


def test_source_needs_a_listing_and_no_debug_information(target, shader):
    assert "--emit asm" in run("compile", "-t", target, "--source", "--emit", "nir", shader,
                               status=2).err
    to_spirv(shader, "a.spv")
    assert (run("compile", "-t", target, "--source", "a.spv").out ==
            run("compile", "-t", target, "--emit", "asm", "a.spv").out)


@pytest.mark.parametrize("target", all_targets())
def test_remarks_name_what_is_spilled(target, crowded):
    result = compile_crowded(target, crowded, "--remarks", "--stats", "csv")
    spills = re.findall(r"a\.spv(:\d+)?: remark: \S+ (\d+) values?(.*) to scratch memory for lack",
                        result.err)
    assert sum(int(count) for _, count, _ in spills) == int(result.rows()[0]["pressure_spills"])
    named = [(int(line[1:]), words) for line, _, words in spills if "kept" in words]
    assert len(named) >= 10
    assert all(f"'kept{line - 6}'" in words for line, words in named)


@pytest.mark.parametrize("target", all_targets())
def test_shader_db_lines_agree_with_the_statistics(target, crowded):
    pattern = {"sm": NVIDIA_LINE, "cy": R600_LINE, "ca": R600_LINE}.get(target[:2], INTEL_LINE)
    line = compile_crowded(target, crowded, "--stats", "shader-db").out
    figures = re.fullmatch(f"{re.escape(str(crowded))} - {pattern}\n", line)
    assert figures, line
    row = compile_crowded(target, crowded, "--stats", "csv").rows()[0]
    assert figures.groupdict().items() <= row.items()


def test_progress_shows_only_on_a_terminal(target, module):
    for number in range(20):
        Path(f"{number}.spv").write_bytes(module)
    assert run("compile", "-t", target, ".").err == ""
    screen, terminal = pty.openpty()
    subprocess.run([BINARY, "compile", "-t", target, "."], stdout=subprocess.DEVNULL,
                   stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(screen, 1 << 16)
    assert b"] 1/20" in shown and shown.endswith(b"\r\x1b[K")
