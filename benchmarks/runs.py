"""Runs either compiler on some files and reads its statistics."""

import csv
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

MESA = Path(__file__).resolve().parent / "mesa"

ANV_TARGETS = ("skl", "tgl", "dg2", "lnl")

Row = dict[str, str]
Rows = dict[str, Row]  # By shader.


class BenchmarkError(Exception):
    pass


@dataclass(frozen=True)
class Settings:
    caprock: Path
    target: str
    simd: str | None
    repeat: int  # 0 takes no times.
    validating: Path | None = None  # A build with validators.

    def label(self) -> str:
        return f"{self.target} SIMD{self.simd}" if self.simd else self.target

    def driver_beside_anv(self) -> Path | None:
        """The manifest of the build's Vulkan driver, if it was built and Mesa's peer is ANV."""
        folder = self.caprock.parent.parent / "vulkan"
        is_built = (folder / "libvulkan_caprock.so").exists()
        return folder / "caprock_icd.json" if is_built and self.target in ANV_TARGETS else None

    def untimed(self) -> "Settings":
        return replace(self, repeat=0)

    def options(self) -> list[str]:
        return ["-t", self.target, *(["--simd", self.simd] if self.simd else []),
                *(["--repeat", str(self.repeat)] if self.repeat else ["--no-time"])]


@dataclass
class Run:
    rows: Rows
    peak_megabytes: float


def read_rows(lines: Iterable[str], target: str) -> Rows:
    reader = csv.DictReader(lines)
    if not {"shader", "target", "status"} <= set(reader.fieldnames or ()):
        raise BenchmarkError("expected statistics with the columns shader, target and status")
    rows = (row | {"shader": row["shader"].removeprefix("./")} for row in reader)
    return {row["shader"]: row for row in rows if row["target"] == target}


def write_rows(path: Path, rows: Rows) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, max((list(row) for row in rows.values()), key=len))
        writer.writeheader()
        writer.writerows(rows.values())


def run_compiler(command: Sequence[str], target: str, folder: Path, names: Sequence[str],
                 environment: dict[str, str] | None = None, log: IO[str] | None = None) -> Run:
    with subprocess.Popen([*command, *(f"./{name}" for name in names)], cwd=folder, text=True,
                          stdout=subprocess.PIPE, stderr=log, env=environment) as process:
        assert process.stdout
        lines = process.stdout.readlines()
        _, status, usage = os.wait4(process.pid, 0)
    if lines:
        return Run(read_rows(lines, target), usage.ru_maxrss * 1024 / 1e6)
    if not os.WIFSIGNALED(status):
        raise BenchmarkError(f"{command[0]} printed no statistics")
    # A crash takes the whole batch with it.
    if len(names) == 1:
        return Run({names[0]: {"shader": names[0], "target": target, "status": "crashed"}}, 0)
    singles = [run_compiler(command, target, folder, [name], environment, log) for name in names]
    return Run({name: row for single in singles for name, row in single.rows.items()},
               max(single.peak_megabytes for single in singles))


def caprock_command(settings: Settings, validates: bool = False) -> list[str]:
    # Mesa checks the bounds of every storage buffer access on sm75.
    robust = ["--robust"] if settings.target.startswith("sm") else []
    build = [str(settings.validating), "compile"] if validates else [
        str(settings.caprock), "compile", "--no-validate"]
    return [*build, "--stats", "csv", *robust, *settings.options()]


def mesa_command(settings: Settings) -> list[str]:
    if subprocess.run([MESA / "setup"], stdout=2, check=False).returncode:
        raise BenchmarkError("Mesa could not be set up")
    return [str(MESA / "mesa"), *settings.options()]
