"""round_trip.py CAPROCK FOLDER [TARGET...]

Checks that listings assemble to the bytes that they came from. FOLDER holds shaders, or another
compiler's binaries for one target.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77


def output_of(*command: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE).stdout


def failures_on(caprock: str, target: str, folder: Path, scratch: Path) -> int:
    if not any(folder.rglob("*.bin")):
        subprocess.run([caprock, "compile", "-t", target, "--no-validate", "--emit", "bin", "-o",
                        scratch, folder], capture_output=True)
        folder = scratch
    programs = [path.read_bytes() for path in sorted(folder.rglob("*.bin"))]
    # Except on r600, jumps are relative, so programs can be listed many at a time.
    step = 1 if target in ("cypress", "cayman") else 100
    failures = 0
    for first in range(0, len(programs), step):
        code = b"".join(programs[first:first + step])
        listing = output_of(caprock, "disasm", "-t", target, "-", stdin=code)
        failures += output_of(caprock, "asm", "-t", target, "-", stdin=listing) != code
    print(f"{target}: {len(programs)} programs, {failures} listings differ", flush=True)
    return failures + (not programs)


def main(caprock: str, folder: str, *targets: str) -> int:
    if not Path(folder).exists():
        return SKIPPED
    known = [line.split()[0] for line in output_of(caprock, "targets").decode().splitlines()[1:]]
    failures = 0
    for target in targets or known:
        with tempfile.TemporaryDirectory() as scratch:
            failures += failures_on(caprock, target, Path(folder), Path(scratch))
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
