#!/usr/bin/env python3
"""Checks and measures the finalizer on the corpus that `visa-corpus` makes.

finalize  every kernel finalizes with full verification, and iga64 reads the results as meant
run       IGC's binaries and ours give piglit's expected results on the simulator
emit      GenX_IR accepts what `--emit visa` writes, and its code gives our results
measure   instructions and times beside GenX_IR, as geometric means
"""

import argparse
import csv
import io
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
CORPUS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "caprock", "visa")
FOLDERS = {"tgl": "tgllp", "dg2": "dg2", "pvc": "pvc"}
# Without these two, GenX_IR emulates the 64-bit additions that ocloc lets it use.
GENX_OPTIONS = {"tgl": ["TGLLP"], "dg2": ["DG2"],
                "pvc": ["PVCXT", "-hasInt64Add", "-partialInt64"]}
SKIP = 77


def run(*command, cwd=None):
    return subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          cwd=cwd, timeout=3000, check=False)


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def programs(arguments, device):
    folders = sorted(path for path in (CORPUS / FOLDERS[device]).iterdir() if path.is_dir())
    if arguments.sample:
        return random.Random(arguments.seed).sample(folders, min(arguments.sample, len(folders)))
    return folders[::arguments.every]


def kernels(arguments, device):
    return [path for folder in programs(arguments, device)
            for path in sorted(folder.glob("*.visaasm"))]


def finalize(arguments, device, scratch):
    for path in kernels(arguments, device):
        (scratch / f"{path.parent.name}.{path.name}").symlink_to(path)
    result = run(arguments.caprock, "compile", "-t", f"visa-{device}", "--stats", "csv",
                 f"--visa-options={arguments.options or '-fullIRVerify'}", "--emit", "bin",
                 "-o", scratch / "out", scratch)
    statuses = Counter(row["status"] for row in rows_of(result))
    print(result.stderr, end="")
    print(f"{device}: {statuses['ok']} of {statuses.total()} kernels finalize")
    # One start of iga64 is enough: branches are relative.
    joined = scratch / "all.bin"
    joined.write_bytes(b"".join(path.read_bytes() for path in sorted(scratch.glob("out/*.bin"))))
    decoded = run(sys.executable, ROOT / "src/intel/isa/tests/iga_check.py", "-t", device,
                  "--tool", arguments.code_tool, joined)
    print(decoded.stdout + decoded.stderr, end="")
    return statuses["ok"] == statuses.total() > 0 and decoded.returncode == 0


def run_piglit(arguments, device, _scratch):
    result = run(arguments.piglit_tool, device, arguments.options, *programs(arguments, device))
    outcomes = [line.split("\t") for line in result.stdout.splitlines()]
    wrong = [row for row in outcomes if row[1] == "pass" and row[2] != "pass"]
    for name, theirs, ours in outcomes if arguments.verbose else wrong:
        if (theirs, ours) != ("pass", "pass"):
            print(f"{name}\n  IGC:  {theirs}\n  ours: {ours}")
    both = sum(row[1:] == ["pass", "pass"] for row in outcomes)
    print(f"{result.stderr}{device}: of {len(outcomes)} kernels with tests, {both} pass with both "
          f"binaries; {len(wrong)} with IGC's alone")
    return result.returncode == 0 and not wrong and both >= (
        1 if arguments.sample else 300 // arguments.every)


def genx(device, scratch):
    """Finalizes k.visaasm, and returns the seconds that the process took."""
    (scratch / "k.dat").unlink(missing_ok=True)
    start = time.perf_counter()
    result = run("GenX_IR", "k.visaasm", "-platform", *GENX_OPTIONS[device], "-binary",
                 "-timestats", cwd=scratch)
    seconds = time.perf_counter() - start
    if not (scratch / "k.dat").exists():
        errors = "".join(path.read_text() for path in scratch.glob("k.errors.txt"))
        raise ValueError((result.stderr + errors)[:600])
    return seconds


def emit(arguments, device, scratch):
    sources = [path for folder in arguments.shaders or [ROOT / "examples"]
               for pattern in ("*.comp", "*.comp.spv") for path in sorted(folder.rglob(pattern))]
    sources = sources[::arguments.every]
    compile_ = [arguments.caprock, "compile", "-t", f"visa-{device}"]
    accepted = agreeing = 0
    for source in sources:
        try:
            for name in ("k.visaasm", "k.bin"):
                if (result := run(*compile_, "-o", scratch / name, source)).returncode:
                    raise ValueError(result.stderr)
            genx(device, scratch)
            accepted += 1
            # Its code takes the place of ours, with room for its own spills.
            shutil.copy(scratch / "k.dat", scratch / "k.bin")
            launch = json.loads((scratch / "k.json").read_text())
            launch["scratch_bytes"] = 2 * launch["scratch_bytes"] + (1 << 16)
            (scratch / "k.json").write_text(json.dumps(launch))
            result = run(arguments.caprock, "check", "-t", f"visa-{device}", source, "--against",
                         scratch / "k.bin")
            if result.returncode:
                raise ValueError(result.stdout + result.stderr)
            agreeing += 1
        except ValueError as error:
            print(f"{source}: {error}")
    print(f"{device}: GenX_IR accepts {accepted} of {len(sources)}; "
          f"its code agrees with the interpreter for {agreeing}")
    return accepted == len(sources) > 0


def count_instructions(listing):
    lines = re.findall(r"^/\* \w+ \*/ (.*)", listing, re.M)
    return sum(not re.search(r"\b(nop|sync\.allrd|sync\.allwr)\b", line) for line in lines)


def measure(arguments, device, scratch):
    ratios = {"instructions": [], "finalizer time": [], "process time": []}
    ours = [arguments.caprock, "compile", "-t", f"visa-{device}", "--no-validate", "--stats", "csv",
            "-o", "ours.bin", "k.visaasm"]
    for path in kernels(arguments, device):
        shutil.copy(path, scratch / "k.visaasm")
        their_process = genx(device, scratch)
        their_time = float(re.search(r"Total:(\S+)", (scratch / "timers.k").read_text())[1])
        listing = run(arguments.code_tool, "disasm", device, scratch / "k.dat").stdout
        start = time.perf_counter()
        result = run(*ours, cwd=scratch)
        ratios["process time"].append((time.perf_counter() - start) / their_process)
        row = rows_of(result)[0]
        ratios["instructions"].append(int(row["instructions"]) / count_instructions(listing))
        ratios["finalizer time"].append(int(row["compile_us"]) / 1e6 / their_time)
        if arguments.verbose:
            print(f"{ratios['instructions'][-1]:.2f} {path}")
    print(f"{device}: {len(ratios['instructions'])} kernels;",
          ", ".join(f"{name} {statistics.geometric_mean(values):.3f}"
                    for name, values in ratios.items()))
    return True


def main():
    commands = {"finalize": finalize, "run": run_piglit, "emit": emit, "measure": measure}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("--build", type=Path, required=True, help="the build directory")
    parser.add_argument("--device", choices=FOLDERS, action="append", help="default: all")
    parser.add_argument("--every", type=int, default=1, help="take every Nth program")
    parser.add_argument("--sample", type=int, help="take N programs at random instead")
    parser.add_argument("--seed", type=int, default=1, help="chooses the sample")
    parser.add_argument("--options", default="", help="for our finalizer")
    parser.add_argument("--shaders", type=Path, action="append", help="a folder, for emit")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    built = arguments.build.resolve() / "src"
    arguments.caprock = built / "tools/caprock"
    arguments.code_tool = built / "intel/isa/eu_code_tool"
    arguments.piglit_tool = built / "intel/visa/visa_piglit_tool"

    devices = arguments.device or list(FOLDERS)
    has_corpus = all((CORPUS / FOLDERS[device] / "index.tsv").exists() for device in devices)
    if not (shutil.which("GenX_IR") and shutil.which("iga64")) or (
            arguments.command != "emit" and not has_corpus):
        print("skipped: IGC's tools or the vISA corpus are missing")
        return SKIP
    passed = True
    for device in devices:
        with tempfile.TemporaryDirectory() as scratch:
            passed &= commands[arguments.command](arguments, device, Path(scratch))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
