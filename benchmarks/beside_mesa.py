"""Runs Caprock and Mesa in turn on the shaders of a folder."""

import csv
import os
import random
import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from comparison import Comparison
from runs import BenchmarkError, Rows, Settings, caprock_command, mesa_command, run_compiler

# The compilers take turns after this many shaders, so that both see the machine in the same state.
BATCH = 16


def default_folder(scratch: Path) -> Path:
    corpus = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "caprock/corpus"
    if corpus.is_dir():
        return corpus
    for source in (Path(__file__).resolve().parent.parent / "examples").iterdir():
        if source.suffix in (".vert", ".frag", ".comp"):
            subprocess.run(["glslangValidator", "-V", "--quiet", source,
                            "-o", scratch / f"{source.name}.spv"], check=True)
    return scratch


def select(folder: Path, match: str, tier: str) -> list[str]:
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.spv"))
    if tier != "all" and (folder / "manifest.tsv").exists():
        with (folder / "manifest.tsv").open() as file:
            wanted = {row["path"] for row in csv.DictReader(file, delimiter="\t")
                      if row["tier"] == tier}
        names = [name for name in names if name in wanted]
    names = [name for name in names if re.search(match, name)]
    if not names:
        raise BenchmarkError(f"no .spv file in {folder} was selected")
    return names


def sample(names: Sequence[str], count: int, seed: int) -> list[str]:
    return sorted(random.Random(seed).sample(names, min(count, len(names))))


def speedup_of_two_jobs(settings: Settings, folder: Path, names: Sequence[str]) -> float:
    """Of the whole command, from its start to its end."""
    command = caprock_command(settings.untimed())
    seconds: dict[str, list[float]] = {"1": [], "2": []}
    for _ in range(settings.repeat):
        for jobs, times in seconds.items():
            start = time.perf_counter()
            run_compiler([*command, "-j", jobs], settings.target, folder, names)
            times.append(time.perf_counter() - start)
    return min(seconds["1"]) / min(seconds["2"])


def compare(settings: Settings, folder: Path, names: Sequence[str],
            saved: Rows | None) -> Comparison:
    """With `saved` statistics, Mesa does not run."""
    result = Comparison(settings.label(), theirs=dict(saved or {}))
    mesa = mesa_command(settings) if saved is None else None
    for start in range(0, len(names), BATCH):
        batch = names[start:start + BATCH]
        if mesa:
            result.theirs |= run_compiler(mesa, settings.target, folder, batch).rows
        ours = run_compiler(caprock_command(settings), settings.target, folder, batch)
        result.ours |= ours.rows
        result.peak_megabytes = max(result.peak_megabytes, ours.peak_megabytes)
        if mesa and settings.validating:
            command = caprock_command(settings, validates=True)
            result.validating |= run_compiler(command, settings.target, folder, batch).rows
        if mesa and (manifest := settings.driver_beside_anv()):
            command = [*mesa, "--caprock-icd", str(manifest)]
            result.pipelines |= run_compiler(command, settings.target, folder, batch).rows
    return result
