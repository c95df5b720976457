"""`caprock asm`, and listings as the input of other commands."""

import re
from pathlib import Path

import pytest
from conftest import EXAMPLES, ROOT, all_targets, run

TARGETS = all_targets()
ONE_OF_EACH = [name for name in ("tgl", "skl", "sm86", "cypress") if name in TARGETS]

# Word 0 counts the trips, and each adds 0x1234 to word 1.
LOOP = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint count; uint sum; };
void main() {
  uint total = 1;
  for (uint i = 0; i < count; ++i)
    total = (total ^ 0x7000) + 0x1234;
  sum = total;
}
"""


def listing_of(target):
    Path("loop.comp").write_text(LOOP)
    run("compile", "-t", target, "-o", "loop.asm", "loop.comp")
    return Path("loop.asm").read_text()


def run_listing(target, text, trips=5):
    Path("loop.asm").write_bytes(text.encode())
    Path("data").write_bytes(trips.to_bytes(8, "little"))
    result = run("run", "-t", target, "loop.asm", "--buffer", "0.0=data", "--print", "0.0=uint",
                 "--step-limit", 10_000)
    return int(result.out.split()[1])


def expected(step, trips=5):
    total = 1
    for _ in range(trips):
        total = (total ^ 0x7000) + step
    return total


def assemble(target, text, **options):
    return run("asm", "-t", target, "-", stdin=text.encode(), **options)


def needs(target):
    if target not in TARGETS:
        pytest.skip(f"{target} is not built")


@pytest.mark.parametrize("target", TARGETS)
def test_listings_give_back_the_same_bytes(target):
    shaders = [*EXAMPLES.glob("*.comp"), EXAMPLES / "pbr.frag", ROOT / "src/intel/tests/shaders"]
    run("compile", "-t", target, "--no-validate", "--register-limit", 24, "--emit", "bin", "-o",
        "out", *shaders, status=(0, 3))
    binaries = sorted(Path("out").rglob("*.bin"))
    assert len(binaries) >= 7
    for binary in binaries:
        listing = run("disasm", "-t", target, binary).out
        assert assemble(target, listing).bytes == binary.read_bytes(), binary


@pytest.mark.parametrize("target", ONE_OF_EACH)
def test_an_edited_constant_changes_the_result(target):
    text = listing_of(target)
    assert run_listing(target, text) == expected(0x1234)
    edited, count = re.subn(r"(0x0*)1234|4660", lambda m: m[1] + "1235" if m[1] else "4661", text)
    assert count and run_listing(target, edited) == expected(0x1235)
    assert run("validate", "-t", target, "loop.asm").out == "loop.asm: ok\n"


@pytest.mark.parametrize("target", ONE_OF_EACH)
def test_jumps_follow_inserted_and_deleted_lines(target):
    text = listing_of(target)
    nop = {"tgl": "sync.nop null", "skl": "nop", "sm86": "NOP ;", "cypress": "NOP"}[target]
    anchor = r"^[0-9a-f]{4}  (?=LOOP_|ALU)" if target == "cypress" else r"^/\*"
    padded = re.sub(anchor, lambda m: f"{nop}\n{m[0]}", text, flags=re.M)
    assert run_listing(target, padded) == expected(0x1234)

    # The padding now has addresses and is jumped to; taking it out restores the program.
    code = assemble(target, padded).bytes
    lines = run("disasm", "-t", target, "-", stdin=code).out.splitlines()
    added = re.compile(r"\b(nop|NOP)( +null| ;.*)?$")
    trimmed = "\n".join(line for line in lines if not added.search(line))
    assert len(assemble(target, trimmed).bytes) < len(code)
    assert run_listing(target, trimmed) == expected(0x1234)


@pytest.mark.parametrize("target", ONE_OF_EACH)
def test_a_listing_as_editors_save_it(target):
    text = listing_of(target)
    lines = text.splitlines()
    noted = ["// notes", "", *(line.replace("  ", "\t") + " // why" for line in lines),
             "// " + lines[0], "/* and", "more */"]
    saved = "\ufeff" + "\r\n".join(noted)
    assert assemble(target, saved).bytes == assemble(target, text).bytes
    assert "UTF-16" in run("asm", "-t", target, "-", stdin=text.encode("utf-16"), status=2).err


@pytest.mark.parametrize("target", ONE_OF_EACH)
def test_the_launch_state_goes_along(target):
    listing_of(target)
    run("asm", "-t", target, "loop.asm", "-o", "new.bin")
    assert Path("new.json").read_text() == Path("loop.json").read_text()
    run("check", "-t", target, "loop.comp", "--against", "loop.asm")
    run("asm", "-t", target, "loop.asm", "-o", "loop.asm", status=2)
    assert "not a listing" in run("asm", "-t", target, "new.bin", status=2).err
    Path("loop.json").unlink()
    assert "loop.json" in run("run", "-t", target, "loop.asm", status=2).err


@pytest.mark.parametrize("target, text", [
    ("tgl", "(W) sync.nop null  {@2}  // bits[48]=0x0"),
    ("sm75", "IADD3 R6, R6, 0x1, RZ ; // stall 1, yield, bits[80:77]=0x0 bits[90:87]=0x0"),
    ("cypress", "ALU\n1 x: MOV __.x, R1.y  // bits[59:53]=0x7f\nNOP EOP"),
])
def test_bits_without_a_spelling_are_kept(target, text):
    needs(target)
    code = assemble(target, text).bytes
    assert code != assemble(target, re.sub(r"(//|,)? bits\S+", "", text)).bytes
    listing = run("disasm", "-t", target, "-", stdin=code).out
    assert re.findall(r"bits\S+", listing) == re.findall(r"bits\S+", text)


@pytest.mark.parametrize("target, text, shown", [
    ("tgl", "mov (8) r2<1>:f 1.5:f", "0x3FC00000:f"),
    ("tgl", "mov (8|M0) r2.0<1>:ud 0x12345678:ud {Compacted}", "0x12345678:ud\n"),
    ("sm75", "top: NOP\n@!P0 BRA top", "@!P0 BRA 0x0"),
    ("sm75", "FMUL R0, R1, 0x3fc00000", "FMUL R0, R1, 1.5"),
    ("cayman", "ALU\nx: ADD R0.x, [1.5], [-2]\nCF_END", "[0x3fc00000].x, [0xfffffffe].y"),
    ("cayman", "JUMP @end\nPOP @end\nend: CF_END", "JUMP @0x10"),
])
def test_what_people_write_by_hand(target, text, shown):
    needs(target)
    assert shown in run("disasm", "-t", target, "-", stdin=assemble(target, text).bytes).out


@pytest.mark.parametrize("target, text, place, message", [
    ("tgl", "nop\n  move (8|M0)", "2:3", "expected an instruction, found 'move'"),
    ("tgl", "mov (8|M0) r2.0<1>:f r3.0<8;8,1>:x", "1:34", "expected a type"),
    ("tgl", "mov (8|M0) r2.0<1>:w 70000:w", "1:22", "at most 65535"),
    ("tgl", "mov (8|M0) r2.0<3>:f 0x0:f", "1:1", "dst.hstride"),
    ("tgl", "add3 (8|M0) r2<1>:d r3<8;1>:d r4<8;1>:d r5<1>:d", "1:1", "opcode"),
    ("tgl", "while (8|M0) L9", "1:14", "no label 'L9'"),
    ("tgl", "a:\na:\nnop", "2:1", "defined twice"),
    ("tgl", "// nothing\n", "2:1", "no instruction"),
    ("sm75", "/*0000*/ MOV R1, R256 ;", "1:18", "R0 to R254 or RZ"),
    ("sm75", "VIADD R0, R1, 0x1 ;", "1:1", "sm75 has no instruction"),
    ("sm75", "FFMA R0, R1, 2, 3 ;", "1:17", "only one source"),
    ("sm75", "SEL R0, -R1, R2, P0 ;", "1:1", "it would be 'SEL R0, R1, R2, P0"),
    ("sm75", "NOP ; // stall 1, wiat 0", "1:19", "found 'wiat'"),
    ("sm75", "/*0000*/ NOP\nNOP\n/*0000*/ BRA 0x0", "3:14", "several lines"),
    ("cypress", "1 x: MOV R0.x, 0", "1:3", "needs an ALU clause"),
    ("cypress", "ALU\n1 y: MOV R0.x, 0", "2:3", "goes to slot x"),
    ("cypress", "ALU\n1 x: MOV R0.x, 2.0", "2:16", "a literal stands in brackets"),
    ("cypress", "ALU\nNOP EOP", "1:1", "a length of 0"),
    ("cypress", "NOP", "1:4", "no instruction ends the program"),
])
def test_errors_have_a_line_and_a_column(target, text, place, message):
    needs(target)
    Path("bad.asm").write_text(text)
    error = run("asm", "-t", target, "bad.asm", "-o", "bad.bin", status=2).err
    assert error.startswith(f"bad.asm:{place}: error: ") and message in error
    assert not Path("bad.bin").exists()
