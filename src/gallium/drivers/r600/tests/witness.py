"""What the two witness suites share."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import listings

SKIP = 77


def parse_arguments(description, add=lambda parser: None):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--caprock", type=Path, required=True)
    parser.add_argument("--tool", type=Path, required=True, help="r600_code_tool")
    add(parser)
    return parser.parse_args()


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(SKIP)


def run(*command, **variables):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          env=os.environ | variables)


class Tally:
    def __init__(self):
        self.counts = {}

    def add(self, what, name, problem):
        passed, total = self.counts.get(what, (0, 0))
        self.counts[what] = passed + (not problem), total + 1
        if problem:
            print(f"{name}: {what}: {problem.strip()[:400]}", flush=True)

    def finish(self):
        for what, (passed, total) in self.counts.items():
            print(f"{what}: {passed} of {total}")
        sys.exit(not self.counts or any(passed < total for passed, total in self.counts.values()))


def decode_all(tool, chip, paths, tally, what):
    """Passes each binary through the decoder, encoder and code rules, and returns its facts."""
    done = run(tool, chip, *paths)
    texts = done.stdout.split("file ")[1:]
    for path in paths:
        problems = [line for line in done.stderr.splitlines() if line.startswith(f"{path}:")]
        tally.add(f"{what} pass through unchanged", path.name, "\n".join(problems))
    return [listings.read_ours(text) for text in texts]


def optimise(caprock, chip, binary):
    """Returns the optimised binary, and what went wrong."""
    better = binary.with_suffix(".opt.bin")
    done = run(caprock, "opt", "-t", chip, binary, "-o", better, R600_DEBUG="sbnofallback")
    return better, done.stderr if done.returncode else ""
