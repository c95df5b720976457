from pathlib import Path

from conftest import all_targets, run


def test_a_seeded_slice_is_clean_on_every_target():
    result = run("fuzz", "--count", 12, "-j", 2)
    assert f"12 shaders, {12 * len(all_targets())} checks" in result.out
    assert " 0 inconclusive" in result.out and " 0 failed" in result.out
    assert not Path("caprock-failures").exists()


def test_an_unusable_folder_is_named():
    Path("taken").write_text("mine")
    assert "taken" in run("fuzz", "-o", "taken", status=2).err
    assert Path("taken").read_text() == "mine"
