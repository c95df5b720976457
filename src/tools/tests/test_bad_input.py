"""Bad input gets its exit status and a message that names the cause, in both builds."""

import random
import struct
from pathlib import Path

import pytest
from conftest import SHADER, run

SPARSE = """#version 450
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 color;
void main() { sparseTextureARB(image, vec2(0), color); }
"""
GEOMETRY = """#version 450
layout(points) in;
layout(points, max_vertices = 1) out;
void main() { EmitVertex(); }
"""


def doubling_calls(levels):
    functions = "".join(f"void f{i}() {{ f{i - 1}(); f{i - 1}(); }}\n" for i in range(1, levels))
    return SHADER[:SHADER.index("void")] + (
        f"void f0() {{ data[0] += 1; }}\n{functions}void main() {{ f{levels - 1}(); }}\n")


@pytest.mark.parametrize("name, contents, status, message", [
    ("a.spv", "", 2, "empty"),
    ("a.frag", "", 2, "empty"),
    ("a.spv", "not a shader\n", 2, "a.spv"),
    ("a.comp", SHADER.replace("+= i", "+= j"), 2, "a.comp:7: error: "),
    ("a.comp", SHADER.encode("utf-16"), 2, "UTF-16"),
    ("a.txt", SHADER, 2, "stage"),
    ("a.geom", GEOMETRY, 3, "eometry"),
    ("a.frag", SPARSE, 3, "SparseResidency"),
    ("a.comp", doubling_calls(40), 2, "limit"),
    ("a.comp", SHADER.replace("  for", "if (data[0] > 1) " * 3000 + "for"), 2, "a.comp"),
], ids=["empty-spirv", "empty-glsl", "text", "glsl-error", "utf-16", "no-stage", "stage",
        "capability", "inlining", "nesting"])
def test_names_the_cause(target, name, contents, status, message):
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    assert message in run("compile", "-t", target, name, status=status).err


def test_cut_and_mangled_spirv(target, module):
    damaged = {f"cut{size}": module[:size] for size in (3, 19, 20, 101, len(module) - 4)}
    damaged["crlf"] = module.replace(b"\n", b"\r\n")
    damaged["utf8"] = module.decode("latin-1").encode()
    for name, contents in damaged.items():
        Path(f"{name}.spv").write_bytes(contents)
    result = run("compile", "-t", target, "--stats", "csv", ".", status=2)
    assert [row["status"] for row in result.rows()] == ["invalid"] * len(damaged)
    assert all(f"{name}.spv" in result.err for name in damaged)


def test_flipped_bits_never_crash_or_break_a_rule(target, module):
    generator = random.Random(2)
    for i in range(150):
        flipped = bytearray(module)
        flipped[generator.randrange(len(module))] ^= 1 << generator.randrange(8)
        Path(f"{i}.spv").write_bytes(flipped)
    result = run("compile", "-t", target, "--stats", "csv", ".", status=2)
    assert len(result.rows()) == 150
    assert {"ok", "invalid"} <= {row["status"] for row in result.rows()}


def test_other_forms_give_the_same_code(target, module):
    count = len(module) // 4
    Path("little.spv").write_bytes(module)
    Path("big.spv").write_bytes(struct.pack(f">{count}I", *struct.unpack(f"<{count}I", module)))
    Path("windows.comp").write_bytes(SHADER.replace("\n", "\r\n").encode("utf-8-sig"))
    Path("plain.comp").write_text(SHADER)

    def code(name):
        return run("compile", "-t", target, "--emit", "bin", name).bytes
    assert code("big.spv") == code("little.spv") != b""
    assert code("windows.comp") == code("plain.comp") != b""


@pytest.mark.parametrize("arguments, message", [
    ("", "Usage"),
    ("frobnicate", "unknown command 'frobnicate'"),
    ("compile a.comp", "name a target"),
    ("compile -t {} --frobnicate a.comp", "--frobnicate"),
    ("compile -t {} --simd 7 a.comp", "--simd takes 8|16|32, not '7'"),
    ("compile -t {} -j -1 a.comp", "takes a number"),
    ("compile -t {} --spec 3 a.comp", "ID=VALUE"),
    ("compile -t {} --spec 4=1 a.comp", "4"),
    ("compile -t {} --entry other a.comp", "other"),
    ("compile -t {} missing.comp", "missing.comp: error: cannot read: No such file"),
    ("compile -t {} /dev/zero", "limit"),
    ("compile -t {} -o missing/a.bin a.comp", "missing/a.bin: error: cannot write"),
    ("compile -t {} --emit asm -o /dev/full a.comp", "No space left"),
    ("compile -t {} --emit asm -o a.comp a.comp", "would overwrite its input"),
    ("compile -t {} --emit asm --stats csv a.comp", "cannot share"),
    ("compile -t {} -o a.comp a.comp a.comp", "names a folder"),
    ("disasm a.comp", "-t"),
    ("disasm -t {} /dev/null", "empty"),
    ("opt --passes frobnicate a.comp", "nir_opt_dce"),
])
def test_usage_errors(target, shader, arguments, message):
    assert message in run(*arguments.format(target).split(), status=2).err
    assert shader.read_text() == SHADER


def test_unknown_target_lists_the_known_ones(target, shader):
    assert target in run("compile", "-t", "voodoo", shader, status=2).err


def test_failure_leaves_the_output_as_it_was(target):
    Path("bad.comp").write_text("#version 450\nvoid main() { oops }\n")
    for name in ("a.bin", "a.json"):
        Path(name).write_text("old")
    run("compile", "-t", target, "--emit", "bin", "-o", "a.bin", "bad.comp", status=2)
    assert Path("a.bin").read_text() == Path("a.json").read_text() == "old"


def test_code_stays_if_its_launch_state_cannot_be_written(target, shader):
    Path("a.bin").write_text("old")
    Path("a.json").mkdir()
    run("compile", "-t", target, "-o", "a.bin", shader, status=2)
    assert Path("a.bin").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.bin", "a.comp", "a.json"]


def test_batch_goes_on_and_takes_the_first_status(target, shader):
    Path("b.frag").write_text(SPARSE)
    run("compile", "-t", target, ".", status=3)
    Path("0.spv").write_bytes(b"")
    result = run("compile", "-t", target, "--stats", "csv", ".", status=2)
    assert [row["status"] for row in result.rows()] == ["invalid", "ok", "unsupported"]


def test_folder_without_shaders(target):
    assert "holds no files" in run("compile", "-t", target, ".", status=2).err
