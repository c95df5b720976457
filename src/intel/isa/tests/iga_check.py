#!/usr/bin/env python3
"""Checks EU machine code against Intel's assembler, iga64.

For each file, iga64 assembles our disassembly, with no region warning, and then reads its own
bytes and the file's as the same instructions. So it finds in the file what our decoder does.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PLATFORMS = {"skl": "9", "tgl": "12p1", "dg2": "12p71", "pvc": "12p72", "lnl": "2"}
# Mesa pads with these, and iga64 cannot read them.
COMPACT_NOPS = (bytes.fromhex("6000002000000000"), bytes.fromhex("7e00002000000000"))
# iga64 reads Xe2's last send with a distance and no token, but assembles it only with one.
SPARE_TOKEN = ",$31"
# Beside a token the math pipe has no code, so another spare token stands for it.
MATH_TOKEN = ",$30"
SKIP = 77


def find_iga(target):
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "caprock", "bin")
    path = os.environ["PATH"] + os.pathsep + str(cache)
    return shutil.which("iga64-17537" if target == "lnl" else "iga64", path=path)


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    if result.returncode or result.stderr:
        raise ValueError("\n".join(result.stderr.splitlines()[:2]))
    return result.stdout


def instructions(listing):
    lines = (" ".join(line.partition("//")[0].split()) for line in listing.splitlines())
    return [line for line in lines if line]


def check(path, target, disassembler, same_bytes=False):
    """Raises ValueError with the first difference."""
    iga = [find_iga(target), f"-p={PLATFORMS[target]}"]
    listing = run(*disassembler, path).splitlines()
    offsets = re.findall(r"^/\* (\w+) \*/", "\n".join(listing), re.M)
    code = path.read_bytes()
    last = int(offsets[-1], 16)
    if code[last:last + 8] in COMPACT_NOPS:
        code = code[:last]
        listing.pop()
    else:
        code = code[:last + (8 if "Compacted" in listing[-1] else 16)]

    with tempfile.TemporaryDirectory() as folder:
        ours, text, theirs = (Path(folder, name) for name in ("ours.bin", "ours.asm", "theirs.bin"))
        ours.write_bytes(code)
        source = "\n".join(listing) + "\n"
        if target == "lnl":
            source = re.sub(r"EOT,M(@\d)}", rf"EOT,A\1{MATH_TOKEN}}}", source)
            source = re.sub(r"(EOT,\w@\d)}", rf"\1{SPARE_TOKEN}}}", source)
        text.write_text(source)
        run(*iga, "-a", "-Wregions", text, "-o", theirs)
        found, meant = (instructions(run(*iga, "-d", "-Xprint-hex-floats", "-Xprint-pc", binary))
                        for binary in (ours, theirs))
        for got, wanted in zip([*found, "nothing"], [*meant, "nothing"]):
            wanted = re.sub(rf"A(@\d){re.escape(MATH_TOKEN)}", r"M\1", wanted)
            if got != wanted.replace(SPARE_TOKEN, ""):
                raise ValueError(f"iga64 reads `{got}` where we meant `{wanted}`")
        if same_bytes and theirs.read_bytes() != code:
            offset = len(os.path.commonprefix([theirs.read_bytes(), code]))
            raise ValueError(f"iga64 encodes byte {offset:#x} differently")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-t", "--target", choices=PLATFORMS, required=True)
    parser.add_argument("--tool", required=True, help="the path of caprock or of eu_code_tool")
    parser.add_argument("--same-bytes", action="store_true",
                        help="also compare the bits that iga64's text does not show")
    parser.add_argument("--sample", action="store_true",
                        help="also check eu_code_tool's program of every form")
    parser.add_argument("paths", nargs="*", type=Path, help=".bin files, or folders of them")
    arguments = parser.parse_args()
    if not find_iga(arguments.target):
        print("skipped: iga64 is not installed")
        return SKIP

    option = ["-t"] if Path(arguments.tool).name == "caprock" else []
    disassembler = [arguments.tool, "disasm", *option, arguments.target]
    files = [file for path in arguments.paths
             for file in (sorted(path.rglob("*.bin")) if path.is_dir() else [path])]
    folder = tempfile.TemporaryDirectory()
    if arguments.sample:
        files.append(Path(folder.name, "sample.bin"))
        run(arguments.tool, "sample", arguments.target, files[-1])
    failures = 0
    for file in files:
        try:
            check(file, arguments.target, disassembler, arguments.same_bytes)
        except ValueError as error:
            print(f"{file}: {error}")
            failures += 1
    print(f"{len(files) - failures} of {len(files)} binaries agree with iga64")
    return 1 if failures or not files else 0


if __name__ == "__main__":
    sys.exit(main())
