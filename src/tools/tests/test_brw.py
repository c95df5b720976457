"""The brw targets from end to end, on the project's own shaders."""

import subprocess
import sys
from pathlib import Path

import pytest

from conftest import BINARY, EXAMPLES, ROOT, all_targets, run

TARGETS = ["tgl", "dg2", "skl", "lnl"]
FEATURES = ROOT / "src/compiler/spirv/tests/shaders"
OWN = ROOT / "src/intel/compiler/tests/shaders"
# These need doubles or float atomics, which some chips lack.
OPTIONAL = ("doubles.comp", "float_atomics.comp")

pytestmark = pytest.mark.skipif("tgl" not in all_targets(), reason="brw is not built")


def shaders():
    return [path for folder in (EXAMPLES, FEATURES, OWN) for path in sorted(folder.rglob("*"))
            if path.suffix in (".vert", ".frag", ".comp") and path.name not in OPTIONAL]


def statistics(*arguments, **variables):
    return run("compile", "--stats", "csv", *arguments, **variables).rows()[0]


@pytest.mark.needs_validators
@pytest.mark.parametrize("chip", TARGETS)
@pytest.mark.parametrize("options", [["--simd", 8, "--exact"],
                                     ["--simd", 32, "--register-limit", 20]])
def test_machine_code_agrees_with_the_interpreter(chip, options):
    rows = run("check", "-t", chip, "--stats", "csv", *options, *shaders()).rows()
    assert len(rows) == len(shaders())
    assert sum("same" in row.values() for row in rows) >= 0.9 * len(rows)


@pytest.mark.needs_validators
@pytest.mark.parametrize("chip", TARGETS)
def test_iga64_reads_what_we_meant(chip):
    run("compile", "-t", chip, "--emit", "bin", "-o", "out", *shaders())
    result = subprocess.run([sys.executable, ROOT / "src/intel/isa/tests/iga_check.py", "-t", chip,
                             "--tool", BINARY, "out"], capture_output=True, text=True)
    if result.returncode == 77:
        pytest.skip("iga64 is not installed")
    assert result.returncode == 0, result.stdout


@pytest.mark.needs_validators
@pytest.mark.parametrize("chip", TARGETS)
def test_each_optimizer_dump_reads_back_and_validates(chip):
    run("compile", "-t", chip, "--register-limit", 24, EXAMPLES / "pbr.frag",
        INTEL_DEBUG="optimizer")
    dumps = sorted(Path().glob("FS*.brw"))
    assert {"select_instructions", "allocate_registers"} <= {d.stem.split("-")[-1] for d in dumps}
    run("validate", *dumps)


@pytest.mark.needs_validators
def test_a_clobber_in_allocated_text_is_found():
    text = run("compile", "-t", "tgl", "--emit", "ir", EXAMPLES / "saxpy.comp").out
    last = text.splitlines()[-1]
    Path("bad.brw").write_text(text.replace(last, "mov(8) g127:ud, 0:ud {NoMask}\n" + last))
    assert "brw.ra-value" in run("validate", "bad.brw", status=1).err


@pytest.mark.parametrize("flags", ["spill_fs", "nocompact", "swsb-stall"])
def test_debug_flags_change_the_code_and_not_the_result(flags):
    shader = EXAMPLES / "pbr.frag"
    listing = ("compile", "-t", "tgl", "--emit", "asm", shader)
    assert run(*listing, INTEL_DEBUG=flags).out != run(*listing).out
    assert ": same" in run("check", "-t", "tgl", shader, INTEL_DEBUG=flags).out


@pytest.mark.parametrize("variables, width", [({"INTEL_DEBUG": "no16,no32"}, "8"),
                                              ({"INTEL_SIMD_DEBUG": "cs8,fs32"}, "32")])
def test_variables_choose_the_width(variables, width):
    assert statistics("-t", "tgl", EXAMPLES / "pbr.frag", **variables)["simd"] == width


def test_high_pressure_gives_up_a_width_before_it_spills():
    shader = ROOT / "src/check/tests/cases/ra_partial_write.comp"
    assert statistics("-t", "tgl", shader)["simd"] == "8"
    assert "SIMD16 was given up" in run("compile", "-t", "tgl", "--remarks", shader).err


def test_a_large_workgroup_overrides_a_narrow_width():
    Path("big.comp").write_text("#version 450\nlayout(local_size_x = 1024) in;\nvoid main() {}\n")
    assert statistics("-t", "tgl", "--simd", 8, "big.comp")["simd"] == "16"


@pytest.mark.parametrize("chip", TARGETS)
@pytest.mark.parametrize("name", ["shared_addresses.comp", "early_loads.comp"])
def test_pressure_that_order_or_sharing_causes_needs_no_scratch(chip, name):
    assert statistics("-t", chip, "--simd", 32, OWN / name)["scratch_bytes"] == "0"


@pytest.mark.parametrize("chip", TARGETS)
def test_each_lane_reaches_its_own_descriptor(chip):
    row = run("check", "-t", chip, "--stats", "csv", OWN / "non_uniform.comp").rows()[0]
    assert row["verdict"] == "same" and row["blocks_run"] == row["blocks"]


@pytest.mark.parametrize("chip", ["skl", "lnl"])
@pytest.mark.parametrize("integer", ["int64_t", "uint64_t"])
def test_doubles_convert_to_long_integers(chip, integer):
    Path("a.comp").write_text(f"""#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(binding = 0) buffer Data {{ uint x; {integer} y; }};
void main() {{ y = {integer}(double(x | 0x10000u) * 1000000.5lf); }}
""")
    assert f"{chip}: same" in run("check", "-t", chip, "--exact", "a.comp").out
