"""The r600 targets' debug variables and bytecode optimiser."""

import json
import struct
from pathlib import Path

import pytest
from conftest import EXAMPLES, NDEBUG, all_targets, run

pytestmark = pytest.mark.skipif("cypress" not in all_targets(), reason="r600 is not built")

BRANCHY = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
  uint id = gl_LocalInvocationIndex, x = data[id] % 9u, table[12];
  for (uint i = 0; i < 12; ++i) table[i] = i * id;
  while (x < 12 && table[x] != 18) table[x++] += 7;
  if ((x & 1) == 0) data[id + 64] = table[id % 12];
}
"""


def compile_to(name, shader, target="cypress", **variables):
    run("compile", "-t", target, "--emit", "bin", "-o", name, shader, **variables)
    return Path(name).read_bytes()


def same(shader, binary, target="cypress"):
    return ": same (" in run("check", "-t", target, shader, "--against", binary).out


@pytest.mark.parametrize("target", ["cypress", "cayman"])
@pytest.mark.parametrize("name", ["pbr.frag", "skinning.vert", "prefix_sum.comp", "branchy.comp"])
def test_bytecode_is_right_after_the_optimiser(target, name):
    Path("branchy.comp").write_text(BRANCHY)
    shader = Path(name) if name == "branchy.comp" else EXAMPLES / name
    compile_to("plain.bin", shader, target, R600_DEBUG="nosb")
    run("opt", "-t", target, "plain.bin", "-o", "better.bin", R600_DEBUG="sbnofallback")
    assert same(shader, "plain.bin", target) and same(shader, "better.bin", target)


def test_the_optimiser_shortens_code_with_or_without_its_launch_state():
    plain = compile_to("a.bin", EXAMPLES / "pbr.frag", R600_DEBUG="nosb")
    assert len(run("opt", "-t", "cypress", "a.bin").bytes) < len(plain)
    for flag in ("nosb", "sbdry"):
        assert run("opt", "-t", "cypress", "a.bin", R600_DEBUG=flag).bytes == plain
    state = json.loads(Path("a.json").read_text())
    Path("a.json").unlink()
    run("opt", "-t", "cypress", "a.bin", "-o", "b.bin")
    assert not Path("b.json").exists()
    Path("b.json").write_text(json.dumps(state))
    assert same(EXAMPLES / "pbr.frag", "b.bin")


def test_bytecode_that_sb_cannot_take_stays_as_it_is():
    emit_vertex = (0x15 << 54 | 1 << 53 | 1 << 63).to_bytes(8, "little")
    Path("a.bin").write_bytes(emit_vertex)
    kept = run("opt", "-t", "cypress", "a.bin")
    assert kept.bytes == emit_vertex and "EMIT_VERTEX" in kept.err
    refused = run("opt", "-t", "cypress", "a.bin", status=3, R600_DEBUG="sbnofallback")
    assert "offset 0x0" in refused.err


def test_cut_bytecode_gets_an_offset(shader):
    Path("a.bin").write_bytes(compile_to("a.bin", shader)[:-8])
    for command in ("disasm", "validate", "opt"):
        assert "offset 0x" in run(command, "-t", "cypress", "a.bin", status=2).err


def test_a_missing_feature_is_named():
    Path("a.comp").write_text("""#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { uint x; };
void main() { x = subgroupAdd(x); }""")
    assert "subgroup" in run("compile", "-t", "cayman", "a.comp", status=3).err


def test_stage_flags_choose_what_is_printed(shader):
    def printed(flags):
        return run("compile", "-t", "cypress", shader, R600_DEBUG=flags).err

    assert printed("vs,ps,fs") == ""
    assert "// caprock sb 1" in printed("cs") and "CS shader: " in printed("cs")
    assert "MEM_RAT" in printed("sbdisasm") and "// caprock sb" not in printed("sbdisasm")
    assert "alu groups:" in printed("sbstat")
    assert "after sb_allocate" in printed("sbdump")


@pytest.mark.parametrize("mode, skipped", [("1", [False, True, False]), ("2", [True, False, True])])
def test_the_skip_range_counts_shaders_from_one(mode, skipped):
    def sizes(**variables):
        rows = run("compile", "-t", "cypress", "--stats", "csv", "-j", 2,
                   *[EXAMPLES / "pbr.frag"] * 3, **variables).rows()
        return [int(row["instructions"]) for row in rows]

    ranged = sizes(R600_SB_DSKIP_MODE=mode, R600_SB_DSKIP_START="2", R600_SB_DSKIP_END="2")
    assert [a > b for a, b in zip(ranged, sizes())] == skipped


@pytest.mark.skipif(NDEBUG, reason="needs the validators")
def test_emitted_ir_validates_until_it_is_damaged():
    text = run("compile", "-t", "cypress", "--emit", "ir", "-o", "-", EXAMPLES / "pbr.frag").out
    Path("a.sb").write_text(text)
    run("validate", "a.sb")
    Path("a.sb").write_text(text.replace(":R2.", ":R1."))
    damaged = run("validate", "a.sb", status=1)
    assert "expected value %" in damaged.out + damaged.err


def test_a_product_with_one_plus_t_survives_cancellation():
    Path("a.comp").write_text("""#version 450
layout(binding = 0) buffer Data { float a, t, product; };
void main() { product = a * (t + 1.0); }""")
    a, t = struct.unpack("2f", struct.pack("2f", 1 / 3, -1 + 2**-23))
    Path("in").write_bytes(struct.pack("3f", a, t, 0))
    run("run", "-t", "cypress", "a.comp", "--buffer", "0.0=in", "--save", "0.0=out")
    assert struct.unpack("3f", Path("out").read_bytes())[2] == a * 2**-23


@pytest.mark.parametrize("before_loop, in_loop, slot, holds", [
    ("", "WAIT_ACK", 0, True), ("", "", 1, True), ("", "", 0, False), ("WAIT_ACK", "", 0, False)])
def test_a_scratch_read_needs_the_acknowledgement_of_its_write(before_loop, in_loop, slot, holds):
    Path("a.asm").write_text(f"""{before_loop}
        LOOP_START_DX10 @end
        top: {in_loop}
        TEX
        READ_SCRATCH R1.xyzw, R0.x ARRAY_BASE:{slot} ARRAY_SIZE:1
        MEM_SCRATCH WRITE_ACK 0 R1.xyzw ES:3 AS:1
        LOOP_END @top
        end: NOP EOP""")
    result = run("validate", "-t", "cypress", "a.asm", status=0 if holds else 1)
    assert ("sb.wait-ack" in result.err) != holds
