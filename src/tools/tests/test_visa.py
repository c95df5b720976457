"""The vISA targets from the command line."""

from pathlib import Path

import pytest

from conftest import EXAMPLES, all_targets, run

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
