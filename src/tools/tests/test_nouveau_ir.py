"""nv50_ir as text: the printer's rows, the parser, the validator's rules and the passes."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY, EXAMPLES, NDEBUG, all_targets, run

pytestmark = pytest.mark.skipif(NDEBUG or "sm75" not in all_targets(),
                                reason="needs the nouveau back end and its validator")
HEADER = "// caprock nouveau 1\n"


def opt(text, *arguments, **options):
    Path("a.ir").write_text(HEADER + text + "\n")
    return run("opt", "-t", "sm75", *arguments, "a.ir", **options)


def instructions(result):
    return re.findall(r"^ *\d+: (.*)$", result.out, re.M)


LINES = [
    # Values and their sizes.
    "mov u32 %r1 %r2 (0)",
    "add u32 { %r1 %c2 } %a3 %p4 (0)",
    "merge b128 %r1q %r2s %r3d %r4t %p5d %p6q (0)",
    "mov u16 $r1l $r3h (16) ; %7 %8",
    "add u32 %r5 %r5 %r2 (0) ; %9 %5 %2",
    # Immediates.
    "add f32 %r1 1.500000 -0.000000 0.100000=0x3dcccccd inf nan=0x7fc00001 (0)",
    "add f64 %r1d -2.250000 0.333333=0x3fd5555555555555 (0)",
    "add s8 %r1 -5 (0)",
    "add s16 %r1 -300 (0)",
    "add s32 %r1 -70000 (0)",
    "add u8 %r1 0x05 (0)",
    "add u16 %r1 0x0005 (0)",
    "add u32 %r1 0x00000005 (0)",
    "add s64 %r1d 0xfffffffffffffffb (0)",
    "add f16 %r1s 0x0000000000003c00 (0)",
    # Memory and system values.
    "ld u32 %r1 c3[0x10] a[0x80] o[0x70] b[0x0] g[%r2d+0x4] s[%r3-0x8] l[0x0] (0)",
    "ld u32 %r1 c0[%r2][%r3+0x4] a[%r2][0x80] (0)",
    "rdsv u32 %r1 sv[TID:1] sv[POSITION:0+%r2] sv[LANEMASK_EQ:0] (0)",
    # Modifiers, and the parts of an instruction.
    "add f32 %r1 not sat neg abs %r2 neg c1[0x0] (0)",
    "join not %p1 sat mul (SUBOP:3) patch x2^-2 dnz f32 rz %r2 %r3 %r4 exit (0)",
    "ge %c1 add ftz f32 %r2 %r3 %r4 (0)",
    "%p1 not u32 %r2 %r3 (0)",
    "sat f32 %r1 %r2 (0)",
    "set and u8 %p1 ltu f32 %r2 %r3 not %p4 (0)",
    "cvt s32 rmi %r1 f32 %r2 (0)",
    "pinterp cent mul f32 %r1 a[0x80] %r2 (0)",
    "linterp flat f32 %r1 a[0x80] (0)",
    "texlod 2D_ARRAY_SHADOW $r3 $s1 f32 { %r1 %r2 } %r3t %r4d (0) ; mask=0x3 offset",
    "st u32 # g[%r1d+0x0] %r2 (0)",
    # Flow.
    "not %p1 bra BB:0 (0)",
    "bra ind abs BB:0 %r1 (0)",
    "call abs helper:3 (0)",
    "call BUILTIN:2 (0)",
    "join $b1 (0)",
    "exit (0)",
    # Sub-operations.
    "atom cas u32 %r1 g[%r2d+0x0] %r3 %r4 (0)",
    "suredp max 2D $r0 $s0 u32 %r1 %r2d %r3 (0)",
    "ld lock u32 %r1 s[0x0] (0)",
    "st unlock u32 # s[0x0] %r1 (0)",
    "shfl bfly u32 %r1 %r2 0x00000001 0x0000001f (0)",
    "pixld covmask u32 %r1 (0)",
    "rcp 64h f32 %r1 %r2 (0)",
    "subfm 3d u32 %r1 %r2 (0)",
    "emit restart u32 # (0)",
    "cctl ivall - # (0)",
    "bar red popc u32 %r1 (0)",
]


@pytest.mark.parametrize("line", LINES)
def test_line_prints_as_written(line):
    assert instructions(opt(line.replace(" (", "   ("))) == [line]


def test_every_opcode_parses_and_prints():
    plain = """nop phi union split merge consec mov ld st add sub mul div mod mad fma sad shladd abs
        neg not and or xor shl shr max min sat ceil floor trunc cvt set selp slct rcp rsq lg2 sin
        cos ex2 exp log presin preex2 sqrt pow discard membar vfetch pfetch afetch export emit
        restart subfm suclamp sueau madsp texbar dfdx dfdy rdsv wrsv quadop quadon quadpop popcnt
        insbf extbf bfind permt vadd vavg vmin vmax vsad vset vshr vshl vsel cctl vote bufq"""
    textures = """tex texbias texlod texfetch texquery texgrad texgather texquerylod texcsaa texprep
        suldb suldp sustb sustp sulea suq"""
    flow = "call ret cont break preret precont prebreak brkpt joinat join exit bra"
    lines = ([f"{op} u32 # (0)" for op in [*plain.split(), "set or", "set xor"]]
             + [f"{op} CUBE $r0 $s0 f32 # (0)" for op in textures.split()]
             + [f"{op} (0)" for op in flow.split()])
    assert instructions(opt("\n".join(lines))) == lines


def test_function_blocks_and_intervals():
    text = """blend:2 (out %r2, in %p0 %r1)
        BB:0
        %p0 bra BB:2
        BB:5
        nop - #
        BB:2
        %p0 bra BB:2
        BB:3
        exit
        livei(%1): [0 4) [6 8)"""
    assert opt(text).out == HEADER + """
blend:2 (out %r2, in %p0 %r1)
BB:0 (1 instructions) - df = { }
 -> BB:5 (tree)
 -> BB:2 (forward)
  0: %p0 bra BB:2 (0)
BB:5 (1 instructions) - idom = BB:0, df = { BB:2 }
 -> BB:2 (tree)
  1: nop - # (0)
BB:2 (1 instructions) - idom = BB:0, df = { BB:2 }
 -> BB:3 (tree)
 -> BB:2 (back)
  2: %p0 bra BB:2 (0)
BB:3 (1 instructions) - idom = BB:2, df = { }
  3: exit (0)
printing live intervals ...
livei(%1): [0 4) [6 8)
"""
    assert "\n     exit (0)\n" in opt(text, NV50_PROG_DEBUG_OMIT_LINENUM="1").out


@pytest.mark.parametrize("variable", ["UNRELATED", "NO_COLOR", "NV50_PROG_DEBUG_NO_COLORS"])
def test_colours_on_a_terminal(variable):
    Path("a.ir").write_text(HEADER + "MAIN:-1 (in %p0)\nadd u32 %r1 0x00000000 c0[0x4]\n"
                            "%p0 bra BB:1\nBB:1\nexit\n")
    reader, terminal = pty.openpty()
    subprocess.run([BINARY, "opt", "-t", "sm75", "--passes", "nv_dce", "a.ir"], check=True,
                   stdout=subprocess.DEVNULL, stderr=terminal,
                   env={"NV50_PROG_DEBUG": "2", variable: "1"})
    assert ("\x1b[35m%p0 \x1b[32mbra \x1b[37mBB:1\x1b[00m" in os.read(reader, 4096).decode()) == (
        variable == "UNRELATED")
    Path("a.ir").write_text(HEADER + "mov u32 %r1 0x00000001\nnop - #\nst u32 # s[0x0] %r1\nexit\n")
    subprocess.run([BINARY, "opt", "-t", "sm75", "--passes", "nv_dce", "a.ir"], check=True,
                   stdout=subprocess.DEVNULL, stderr=terminal, env={"NV50_PROG_DEBUG": "2"})
    shown = os.read(reader, 4096).decode()
    assert "\x1b[32mmov u32 \x1b[34m%r1 \x1b[33m0x00000001\x1b[00m (0)" in shown
    assert "\x1b[36ms[0x0]" in shown


@pytest.mark.parametrize("name", ["pbr.frag", "prefix_sum.comp"])
def test_every_dump_parses_back_and_validates(name):
    dumps = run("compile", "-t", "sm75", "--repeat", 1, EXAMPLES / name, NV50_PROG_DEBUG="6").err
    assert "printing live intervals ..." in dumps
    for dump in dumps.split(HEADER)[1:]:
        text = dump[dump.index("\n"):]
        assert opt(text).out == HEADER + text
        run("validate", "-t", "sm75", "a.ir")


@pytest.mark.parametrize("text, place", [("frob u32 %r1", "2:1"), ("mov u32 %r1 %x2", "2:13"),
                                         ("nop - #\nbra BB:9", "3:5"), ("mov u33 %r1", "2:5")])
def test_bad_text_gets_its_place(text, place):
    assert f"a.ir:{place}: error" in opt(text, status=2).err


DIAMOND = """MAIN:-1 (in %p0 %r1)
BB:0
{0}
%p0 bra BB:2
BB:1
mov u32 %r2 0x00000001
BB:2
{1}
exit"""
LOOP = """BB:0
mov u32 $r0 0x00000001 ; %0
set u8 $p0 eq u32 $r0 $r0 ; %1 %0 %0
BB:1
add u32 $r1 $r0 $r0 ; %2 %0 %0
mov u32 {} 0x00000002 ; %3
$p0 bra BB:1 ; %1
BB:2
exit"""
SHUFFLE = "shfl idx u32 %r3 %r1 0x00000000 0x0000001f"
STALL = "mov u32 $r0 0x00000001 ; stall={}\nadd u32 $r1 $r0 $r0 ; stall=9\nexit"
WAIT = "ld u32 $r0 s[0x0] ; stall=2 write=1\nadd u32 $r1 $r0 $r0 ; stall=9 wait={}\nexit"
STATED = "BB:0 (0 instructions) - df = {{ }}\n-> BB:1 ({})\nBB:1 (1 instructions) - {}\nexit"

# A rule, a text with gaps, what breaks the rule there, and what keeps it.
RULES = [
    ("nv.cfg", STATED.format("{}", "idom = BB:0, df = { }"), "back", "tree"),
    ("nv.cfg", STATED.format("tree", "{}df = { }"), "", "idom = BB:0, "),
    ("nv.cfg", STATED.format("tree", "idom = BB:0, df = { {} }"), "BB:0", ""),
    ("nv.cfg", "{}", "nop - #", "exit"),
    ("nv.ssa", DIAMOND.format("", "neg s32 %r3 {}"), "%r2", "%r1"),
    ("nv.ssa", DIAMOND.format("", "phi u32 %r3 {}"), "%r2 %r1", "%r1 %r2"),
    ("nv.ssa", DIAMOND.format("", "mov u32 {} %r1"), "%r2", "%r3"),
    ("nv.operand", DIAMOND.format("", "fma f32 %r3 %r1 1.000000 {}"), "c0[0x0]", "%r1"),
    ("nv.operand", DIAMOND.format("", "add u32 %r3 {} %r1 %r1"), "abs", "neg"),
    ("nv.operand", DIAMOND.format("", "{} f32 %r3 %r1"), "presin", "sin"),
    ("nv.operand", DIAMOND.format("", "tex {} $r0 $s0 f32 %r3 %r1 ; mask=0x1 lz"), "2D", "1D"),
    ("nv.alignment", "ld u64 {} s[0x0]\nexit", "$r1d", "$r2d"),
    ("nv.alignment", "ld u64 $r0d s[0x0]\nsplit u64 { $r0 {} } $r0d\nexit", "$r2", "$r1"),
    ("nv.ra-value", LOOP, "$r0", "$r1"),
    ("nv.ra-value", "mov u32 $r0 0x00000001 ; %0\nmov u32 $l0 $r0 ; %1 %0\n"
     "mov u32 $r0 0x00000002 ; %2\nmov u32 {} $r0 ; %3 %2\nmov u32 $r0 $l0 ; %4 %1\nexit",
     "$l0", "$l1"),
    ("nv.reconvergence", DIAMOND.format("joinat BB:2 $b0", "{}\n" + SHUFFLE), "", "join $b0"),
    ("nv.reconvergence", DIAMOND.format("joinat BB:2 {}", "join $b0"), "$b1", "$b0"),
    ("nv.sched", STALL, "3", "4"),
    ("nv.sched", WAIT, "0x1", "0x2"),
]


@pytest.mark.parametrize("rule, text, breaks, keeps", RULES)
def test_rule(rule, text, breaks, keeps):
    Path("a.ir").write_text(HEADER + text.replace("{}", keeps) + "\n")
    run("validate", "-t", "sm75", "a.ir")
    Path("a.ir").write_text(HEADER + text.replace("{}", breaks) + "\n")
    result = run("validate", "-t", "sm75", "a.ir", status=1)
    assert set(re.findall(r"nv\.[a-z-]+", result.out + result.err)) == {rule}


@pytest.mark.parametrize("before, after", [
    ("neg f32 %r4 %r1\nabs f32 %r5 %r2\nadd f32 %r9 %r4 %r5", "add f32 %r9 neg %r1 abs %r2"),
    ("mov u32 %r4 c1[0x8]\nmul f32 %r9 %r4 %r1", "mul f32 %r9 %r1 c1[0x8]"),
    ("and u32 %r4 %r1 %r2\nxor u32 %r9 %r4 %r3", "lop3 lut (SUBOP:106) u32 %r9 %r1 %r2 %r3"),
    ("add u32 %r4 %r1 %r2\nadd u32 %r9 %r4 %r3", "add u32 %r9 %r1 %r2 %r3"),
    ("shl u32 %r4 %r1 0x00000002\nadd u32 %r9 %r2 %r4", "shladd u32 %r9 %r1 0x00000002 %r2"),
    ("mul f32 %r4 %r1 %r2\nsat f32 %r9 %r4", "sat mul f32 %r9 %r1 %r2"),
    ("floor f32 %r4 %r1\ncvt s32 rz %r9 f32 %r4", "cvt s32 rm %r9 f32 %r1"),
])
def test_passes_fold(before, after):
    result = opt(f"MAIN:-1 (in %r1 %r2 %r3)\n{before}\nexit %r9",
                 "--passes", "nv_fold_sources,nv_dce,nv_combine")
    assert instructions(result) == [f"{after} (0)", "exit %r9 (0)"]
