"""Per-shader ratios of Caprock's statistics to Mesa's, and their geometric means."""

import csv
import os
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from runs import (BenchmarkError, Row, Rows, Settings, caprock_command, mesa_command, read_rows,
                  run_compiler, write_rows)

COLUMNS = {"compile_us": "time", "instructions": "instructions", "cycles": "cycles",
           "registers": "registers"}
# The compilers take turns after this many shaders, so that both see the machine in the same state.
BATCH = 16

Ratios = dict[str, float]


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


def ratios_of(ours: Row, theirs: Row) -> Ratios:
    """A figure that either side lacks, or gives as 0, has no ratio."""
    pairs = {name: (float(ours.get(name) or 0), float(theirs.get(name) or 0)) for name in COLUMNS}
    return {name: a / b for name, (a, b) in pairs.items() if a and b}


def print_table(heading: str, lines: Sequence[tuple[str, Sequence[Ratios], str]]) -> None:
    width = max([len(heading), *(len(label) for label, _, _ in lines)])
    print(heading.ljust(width), *(f"{title:>12}" for title in COLUMNS.values()))
    for label, group, note in lines:
        columns = ([ratios[name] for ratios in group if name in ratios] for name in COLUMNS)
        cells = (f"{geometric_mean(each):12.3f}" if each else "-".rjust(12) for each in columns)
        print(label.ljust(width), *cells, " " + note)
    print()


def report(names: Sequence[str], ours: Rows, theirs: Rows, worst: int | None) -> None:
    both = [name for name in names
            if ours[name]["status"] == theirs.get(name, {}).get("status") == "ok"]
    ratios = {name: ratios_of(ours[name], theirs[name]) for name in both}
    listed = both if worst is None else sorted(
        both, key=lambda name: -ratios[name].get("instructions", 0))[:worst]
    print_table("shader", [(name, [ratios[name]],
                            f"{ours[name]['instructions']} / {theirs[name]['instructions']}")
                           for name in listed])

    apps: dict[str, list[Ratios]] = {}
    for name in both:
        if "/" in name:
            apps.setdefault(name.split("/")[0], []).append(ratios[name])
    groups = [*apps.items(), ("geometric mean", list(ratios.values()))]
    print_table("app", [(app, group, f"{len(group)} shaders") for app, group in groups])

    for who, rows in (("Caprock", ours), ("reference", theirs)):
        counts = Counter(rows.get(name, {}).get("status", "missing") for name in names)
        spilling = sum(rows[name].get("spills", "") not in ("", "0") for name in both)
        print(f"{who}: " + ", ".join(f"{count} {status}" for status, count in counts.items()) +
              f"; {spilling} of the {len(both)} compared store to scratch")
    times = [(each["compile_us"], name) for name, each in ratios.items() if "compile_us" in each]
    if times:
        print(f"slower than Mesa: {sum(ratio > 1 for ratio, _ in times)} shaders; "
              f"the highest ratio is {max(times)[0]:.3f}, for {max(times)[1]}")


def run(settings: Settings, folder: Path, names: Sequence[str], against: Path | None,
        worst: int | None, save: Path | None) -> int:
    ours: Rows = {}
    theirs: Rows = {}
    if against:
        theirs = read_rows(against.read_text("utf-8-sig").splitlines(), settings.target)
    mesa = None if against else mesa_command(settings)
    peak = 0.0
    for start in range(0, len(names), BATCH):
        batch = names[start:start + BATCH]
        if mesa:
            theirs |= run_compiler(mesa, settings.target, folder, batch).rows
        result = run_compiler(caprock_command(settings), settings.target, folder, batch)
        ours |= result.rows
        peak = max(peak, result.peak_megabytes)

    print(f"Caprock / {against or 'Mesa'} on {settings.target}" +
          (f" at SIMD{settings.simd}" if settings.simd else "") + "; below 1 is better\n")
    report(names, ours, theirs, worst)
    print(f"Caprock's peak memory: {peak:.0f} MB")
    if save:
        save.mkdir(parents=True, exist_ok=True)
        write_rows(save / "caprock.csv", ours)
        if mesa:
            write_rows(save / "mesa.csv", theirs)
    return int(any(row["status"] in ("failed", "crashed") for row in ours.values()))
