"""The vISA targets from the command line."""

import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import BINARY, EXAMPLES, ROOT, all_targets, run

TARGETS = ["visa-tgl", "visa-dg2", "visa-pvc"]
MATMUL = EXAMPLES / "matmul_bf16.visaasm"

pytestmark = pytest.mark.skipif("visa-tgl" not in all_targets(), reason="vISA is not built")


@pytest.mark.parametrize("each", TARGETS)
def test_emitted_visa_gives_the_same_code(each):
    source = EXAMPLES / "prefix_sum.comp"
    run("compile", "-t", each, "-o", "a.visaasm", source)
    options = ("compile", "-t", each, "--emit", "asm", "--visa-options=-noLoadPayload")
    assert run(*options, "a.visaasm").out == run(*options, source).out


@pytest.mark.parametrize("each", TARGETS)
def test_examples_agree_with_the_interpreter_when_all_is_spilled(each):
    result = run("check", "-t", each, "--visa-options=-forcespills", EXAMPLES / "prefix_sum.comp")
    assert ": same" in result.out


def test_errors_have_a_place_and_a_status():
    text = MATMUL.read_text()
    Path("a.visaasm").write_text(text.replace("(M1, 8) c.0", "(M1, 8) d.0"))
    result = run("compile", "-t", "visa-dg2", "a.visaasm", status=2)
    assert ":28: error: undeclared variable 'd'" in result.err
    Path("a.visaasm").write_text(text.replace("oword_st", "media_st"))
    assert "'media_st'" in run("compile", "-t", "visa-dg2", "a.visaasm", status=3).err


@pytest.mark.needs_validators
def test_each_dump_reads_back():
    run("compile", "-t", "visa-dg2", EXAMPLES / "prefix_sum.comp", IGC_ShaderDumpEnable="1",
        IGC_DumpToCustomDir="dumps", IGC_VISAOptions="-forcespills -noschedule")
    dumps = sorted(Path("dumps").glob("*.g4"))
    passes = {path.suffixes[-2] for path in dumps}
    assert {".HWConformityChk", ".expandSpillFill"} <= passes and ".preRA_Schedule" not in passes
    run("validate", "-t", "visa-dg2", *dumps)


# Two threads each load half of A's eight rows, and each multiplies all of A by a B of its own.
DPASW = """.kernel pair
.decl A v_type=G type=d num_elts=32 align=GRF
.decl B v_type=G type=d num_elts=64 align=GRF
.decl C v_type=G type=d num_elts=64 align=GRF
.decl THREAD v_type=G type=ud num_elts=1
.decl AT v_type=G type=ud num_elts=1 align=GRF
.kernel_attr SimdSize=8
and (M1_NM, 1) THREAD(0,0)<1> %r0(0,2)<0;1,0> 0xff:ud
shl (M1_NM, 1) AT(0,0)<1> THREAD(0,0)<0;1,0> 7:ud
lsc_load.ugm (M1_NM, 1) A:d32x32t bti(0)[AT]:a32
shl (M1_NM, 1) AT(0,0)<1> THREAD(0,0)<0;1,0> 8:ud
lsc_load.ugm (M1_NM, 1) B:d32x64t bti(1)[AT]:a32
dpasw.s8.s8.8.8 (M1, 8) C.0 %null.0 B.0 A(0,0)
lsc_store.ugm (M1_NM, 1) bti(2)[AT]:a32 C:d32x64t
ret (M1, 1)
"""


def compile_pair(invocations):
    Path("pair.visaasm").write_text(DPASW)
    run("compile", "-t", "visa-dg2", "-o", "pair.bin", "pair.visaasm")
    launch = json.loads(Path("pair.json").read_text())
    Path("pair.json").write_text(json.dumps(launch | {"workgroup_size": [invocations, 1, 1]}))
    a = [37 * i % 255 - 127 for i in range(256)]
    b = [53 * i % 255 - 127 for i in range(512)]
    Path("a.raw").write_bytes(struct.pack("256b", *a))
    Path("b.raw").write_bytes(struct.pack("512b", *b))
    return a, b, ("run", "-t", "visa-dg2", "pair.bin", "--buffer", "0.0=a.raw", "--buffer",
                  "0.1=b.raw", "--buffer", "0.2=zeros:512", "--print", "0.2=int")


def test_dpasw_shares_its_rows_between_two_threads():
    a, b, command = compile_pair(16)
    expected = [sum(a[32 * row + k] * b[256 * thread + k // 4 * 32 + 4 * column + k % 4]
                    for k in range(32))
                for thread in range(2) for row in range(8) for column in range(8)]
    assert list(map(int, run(*command).out.split())) == expected


def test_iga64_reads_dpasw_as_meant():
    compile_pair(16)
    result = subprocess.run([sys.executable, ROOT / "src/intel/isa/tests/iga_check.py", "-t", "dg2",
                             "--tool", BINARY, "pair.bin"], capture_output=True, text=True)
    if result.returncode == 77:
        pytest.skip("iga64 is not installed")
    assert result.returncode == 0, result.stdout


def test_dpasw_without_a_partner_is_a_fault():
    assert "no partner" in run(*compile_pair(8)[2], status=1).err


def test_a_symbol_without_its_program_is_named():
    Path("a.visaasm").write_text(".kernel k\n.decl P v_type=G type=uq num_elts=1\n"
                                 "faddr table P(0,0)<1>\n"
                                 "lsc_store.ugm (M1_NM, 1) flat[P]:a64 P:d32t\nret (M1, 1)\n")
    assert "'table'" in run("run", "-t", "visa-pvc", "a.visaasm", status=2).err


# Two program-scope tables, a value, local memory, and private memory that lives across a barrier.
OPENCL = """
constant int squares[8] = {0, 1, 4, 9, 16, 25, 36, 49}, primes[4] = {2, 3, 5, 7};
kernel void other(global int *out) { *out = 1; }
kernel void tables(global int *out, int bias, local int *tile) {
  int i = get_local_id(0);
  volatile int own[200];
  own[(i + bias) % 200] = primes[i % 4];
  tile[i] = squares[(i + bias) % 8];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[95 - i] * own[(i + bias) % 200];
}
"""


@pytest.mark.skipif(not shutil.which("ocloc"), reason="ocloc is not installed")
@pytest.mark.parametrize("each, device", zip(TARGETS, ["tgllp", "dg2", "pvc"]))
def test_an_opencl_kernel_runs_as_igc_compiled_it_and_as_we_do(each, device):
    Path("k.cl").write_text(OPENCL)
    subprocess.run(["ocloc", "compile", "-file", "k.cl", "-device", device, "--format", "zebin",
                    "-output", "k", "-output_no_suffix"], check=True, capture_output=True,
                   env=os.environ | {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": "dump"})
    next(path for path in Path().glob("k*") if path.suffix in ("", ".bin")).rename("k.zebin")
    source = next(path for path in Path("dump").glob("*.visaasm")
                  if '.kernel "tables"' in path.read_text())
    Path("bias.raw").write_bytes(struct.pack("i", 3))
    launch = ("run", "-t", each, "--groups", 2, "--local-size", 96, "--buffer", "0.0=zeros:768",
              "--buffer", "0.1=bias.raw", "--buffer", "0.2=zeros:384", "--print", "0.0=int")
    expected = 2 * [((98 - i) % 8) ** 2 * [2, 3, 5, 7][i % 4] for i in range(96)]
    for kernel in (("k.zebin", "--entry", "tables"), (source, "--zeinfo", "k.zebin")):
        assert list(map(int, run(*launch, *kernel).out.split())) == expected
    assert "other, tables" in run(*launch, "k.zebin", status=2).err
    Path("cut.zebin").write_bytes(Path("k.zebin").read_bytes()[:300])
    assert "cut short" in run(*launch, "cut.zebin", status=2).err


@pytest.mark.parametrize("wait, status", [("{$1.dst}", 0), ("", 1)])
def test_a_wait_on_each_side_of_a_goto_is_enough(wait, status):
    Path("a.asm").write_text(f"""
        (W) send.ugm (1|M0) r12 r2 null:0 0x0 0x0210B500 {{$1}}
        (f0.0) goto (8|M0) otherwise otherwise
        mov (8|M0) r3.0<1>:d r12.0<1;1,0>:d {{$1.dst}}
        goto (8|M0) otherwise after
        otherwise: join (8|M0) after
        mov (8|M0) r12.0<1>:d 0:w {wait}
        after: join (8|M0) last
        last: mov (8|M0) r4.0<1>:d r12.0<1;1,0>:d {{I@1}}
        (W) send.gtwy (8|M0) null r127 null:0 0x0 0x02000000 {{EOT,A@1}}
    """)
    result = run("validate", "-t", "visa-dg2", "a.asm", status=status)
    assert ("eu.scoreboard" in result.err) == bool(status)
