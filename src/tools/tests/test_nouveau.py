"""The NVIDIA targets from the command line."""

import struct
from pathlib import Path

import pytest
from conftest import EXAMPLES, all_targets, run

pytestmark = pytest.mark.skipif("sm75" not in all_targets(), reason="needs the nouveau back end")
CHIPS = ["sm75", "sm86", "sm90"]
EXPECTED = struct.pack("<16I", *[1] * 8, *[2] * 8)


def results_of(chip, program, **options):
    Path("in").write_bytes(bytes(64))
    result = run("run", "-t", chip, program, "--groups", "1,1,1", "--buffer", "0.0=in",
                 "--save", "0.0=out", **options)
    return result.err if result.status else Path("out").read_bytes()


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("kind", ["bin", "cubin"])
def test_emitted_code_runs(shader, chip, kind):
    run("compile", "-t", chip, "--emit", kind, "-o", f"a.{kind}", shader)
    run("validate", "-t", chip, f"a.{kind}")
    assert "STG.E" in run("disasm", "-t", chip, f"a.{kind}").out
    assert results_of(chip, f"a.{kind}") == EXPECTED


def test_cubin_takes_only_compute_shaders():
    run("compile", "-t", "sm75", "--emit", "cubin", "-o", "a.cubin", EXAMPLES / "pbr.frag",
        status=3)


@pytest.mark.parametrize("level", "0123")
def test_every_level_is_right(level):
    run("check", "-t", "sm86", EXAMPLES / "skinning.vert", EXAMPLES / "prefix_sum.comp",
        NV50_PROG_OPTIMIZE=level)


def test_missing_waits_are_found_and_fault(shader):
    run("compile", "-t", "sm75", "-o", "a.bin", shader)
    code = bytearray(Path("a.bin").read_bytes())
    for end in range(16, len(code) + 1, 16):
        code[end - 2] &= 0x0f
        code[end - 1] &= 0xfc
    Path("a.bin").write_bytes(code)
    result = run("validate", "-t", "sm75", "a.bin", status=1)
    assert "nv.sched" in result.out + result.err
    assert "without waiting" in results_of("sm75", "a.bin", status=1)


@pytest.mark.parametrize("tail", [b"\xff" * 16, b"\0" * 5])
def test_bad_machine_code_gets_its_offset(tail):
    Path("a.bin").write_bytes(struct.pack("<2Q", 0x7918, 0x000fc00000000000) + tail)
    assert "offset 0x10" in run("disasm", "-t", "sm75", "a.bin", status=2).err


@pytest.mark.parametrize("options", [[], ["--exact"]])
def test_the_level_of_constant_coordinates_is_minus_infinity(options):
    Path("a.frag").write_text("""#version 450
        layout(binding = 0) uniform sampler2D picture;
        layout(location = 0) in vec2 moving;
        layout(location = 1) flat in vec2 still;
        layout(location = 0) out vec4 levels;
        void main() {
          levels = vec4(textureQueryLod(picture, moving), textureQueryLod(picture, still));
        }""")
    assert ": same" in run("check", "-t", "sm75", *options, "a.frag").out


def nest(depth, innermost):
    body = innermost
    for level in range(depth):
        head = (f"if ((id * 37 + x) % 61 != {level} + n)" if level % 4 else
                f"for (uint i{level} = 0; i{level} <= (id == {level} ? 1 : 0) + n; ++i{level})")
        body = f"{head} {{ x += {level}; {body} }} " + "data[id] += x; x = x * 3 ^ id;" * 8
    Path("a.comp").write_text(f"""#version 450
        #extension GL_KHR_shader_subgroup_ballot : require
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data {{ uint data[64]; }};
        void main() {{
          uint id = gl_LocalInvocationIndex, x = data[id], n = gl_WorkGroupID.z / 4;
          {body}
          data[id + 32] = subgroupBallot((x & 1) == 0).x;
        }}""")
    return "a.comp"


def test_nesting_may_outgrow_the_convergence_barriers():
    assert "B15" in run("compile", "-t", "sm75", "--emit", "asm", nest(26, "")).out
    assert ": same" in run("check", "-t", "sm75", "a.comp").out
    needy = nest(26, "x += subgroupBallot(x > 9).x;")
    assert "more than 16 deep" in run("compile", "-t", "sm75", needy, status=3).err


def test_an_exact_half_fma_rounds_once():
    Path("a.comp").write_text("""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Data { uint data[2]; };
        void main() {
          f16vec2 factors = unpackFloat2x16(data[0]), addends = unpackFloat2x16(data[1]);
          data[0] = packFloat2x16(fma(factors.xx, factors.yy, addends));
        }""")
    # The product lies halfway between two halves, so the tiny addends decide.
    Path("in").write_bytes(struct.pack("<4e", 683, 3, 2**-24, -2**-24))
    run("run", "-t", "sm75", "--exact", "a.comp", "--buffer", "0.0=in", "--save", "0.0=out")
    assert struct.unpack("<2e", Path("out").read_bytes()[:4]) == (2050, 2048)
