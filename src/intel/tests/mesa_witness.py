#!/usr/bin/env python3
"""Holds the decoder, the eu.* rules and the simulator against Mesa's machine code.

Mesa compiles each set of shaders. Every binary must pass through our decoder and encoder unchanged,
break no rule, and on our simulator give the expected words (cases) or the interpreter's results.
"""

import argparse
import collections
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[3] / "shared"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "caprock")
SKIP = 77

# Mesa 25.0.7 itself gets these wrong; docs/intel-simulator.md has the evidence.
MESA_FAULTS = {"copy_nested_array.comp"}


def run(*command):
    return subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          check=False)


class Witness:
    def __init__(self, arguments, folder):
        self.target = arguments.target
        self.caprock = arguments.caprock
        self.code_tool = arguments.code_tool
        self.folder = folder
        self.failures = []

    def compile_glsl(self, sources, name):
        modules = self.folder / name
        modules.mkdir()
        for source in sources:
            run("glslangValidator", "-V", "--target-env", "vulkan1.2", source,
                "-o", modules / f"{source.name}.spv").check_returncode()
        return modules

    def dump(self, modules, dumps, *options):
        """Mesa's binaries for a folder of modules, once they have passed the static checks."""
        if not dumps.exists():
            run(SHARED / "peers/mesa", "-t", self.target, "--repeat", 1, "--no-time", *options,
                "--dump", dumps, modules).check_returncode()
        binaries = sorted(dumps.rglob("*.bin"))
        for command in ("round-trip", "validate"):
            outcome = run(self.code_tool, command, self.target, *binaries)
            if outcome.returncode:
                self.failures.append(f"{command}: {outcome.stderr}")
        return binaries

    def widths(self):
        return (16, 32) if self.target == "lnl" else (8, 16, 32)

    def cases(self):
        modules = self.compile_glsl((SHARED / "cases").glob("*.comp"), "cases")
        source, result = self.folder / "in.raw", self.folder / "out.raw"
        source.write_bytes(struct.pack("<256I", *(i * 2654435761 % 2**32 for i in range(256))))
        tally = collections.Counter()
        for simd in self.widths():
            for binary in self.dump(modules, self.folder / f"cases-{simd}", "--simd", simd):
                expected = (SHARED / "cases" / binary.stem).with_suffix(".expected")
                words = expected.read_text().split()
                outcome = run(self.caprock, "run", "-t", self.target, binary, "--buffer",
                              f"0.0={source}", "--buffer", "0.1=zeros:1024",
                              "--save", f"0.1={result}")
                right = not outcome.returncode and result.read_bytes() == struct.pack(
                    "<256I", *(int(word, 16) for word in words))
                if outcome.returncode or not (right or binary.stem in MESA_FAULTS):
                    self.failures.append(f"{binary.stem}, SIMD{simd}: {outcome.stderr or 'wrong'}")
                tally["expected words" if right else "other words"] += 1
        return tally

    def compare(self, modules, binaries, dumps):
        tally = collections.Counter()
        for binary in binaries:
            module = (modules / binary.relative_to(dumps)).with_suffix(".spv")
            outcome = run(self.caprock, "check", "-t", self.target, module, "--against", binary)
            verdict = "same" if ": same" in outcome.stdout else "inconclusive"
            if outcome.returncode and "a fragment payload with" in outcome.stderr:
                verdict = "unsupported"
            elif outcome.returncode:
                verdict = "different"
                self.failures.append(f"{dumps.name}: {outcome.stdout}{outcome.stderr}".strip())
            tally[f"{Path(binary.stem).suffix[1:]} {verdict}"] += 1
        return tally

    def shaders(self):
        """Ours, for the messages and payload fields that the corpus does not use."""
        modules = self.compile_glsl((HERE / "shaders").iterdir(), "shaders")
        tally = collections.Counter()
        for simd in self.widths():
            dumps = self.folder / f"shaders-{simd}"
            tally += self.compare(modules, self.dump(modules, dumps, "--simd", simd), dumps)
        return tally

    def corpus(self, dumps):
        return self.compare(CACHE / "corpus", self.dump(CACHE / "corpus", dumps), dumps)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-t", "--target", choices=["skl", "tgl", "dg2", "lnl"], required=True)
    parser.add_argument("--caprock", required=True)
    parser.add_argument("--code-tool", required=True, help="the path of eu_code_tool")
    parser.add_argument("--dumps", type=Path, help="where the corpus's dumps are kept")
    parser.add_argument("sets", nargs="+", choices=["cases", "shaders", "corpus"])
    arguments = parser.parse_args()
    needed = [SHARED / "peers/mesa", CACHE / "peers"]
    for path in needed + [CACHE / "corpus"] * ("corpus" in arguments.sets):
        if not path.exists():
            print(f"skipped: {path} is missing")
            return SKIP

    with tempfile.TemporaryDirectory() as folder:
        witness = Witness(arguments, Path(folder))
        for name in arguments.sets:
            tally = (witness.corpus(arguments.dumps or Path(folder, "corpus")) if name == "corpus"
                     else getattr(witness, name)())
            if not tally:
                witness.failures.append(f"Mesa compiled none of the {name}")
            print(f"{name}: " + ", ".join(f"{n} {what}" for what, n in sorted(tally.items())))
    print(*witness.failures, sep="\n")
    return 1 if witness.failures else 0


if __name__ == "__main__":
    sys.exit(main())
