#!/usr/bin/python3
"""Runs piglit's GLSL tests through Zink on Caprock's Vulkan driver.

A test must pass unless piglit-expectations.txt gives it another result. The exit status is 1 if
any result is not the expected one, and 77 if piglit or Zink is not installed.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
GROUPS = ("glsl-1.10", "glsl-1.20", "glsl-1.30", "arb_compute_shader")
LAVAPIPE = "lavapipe"
TESTS_IN_A_PROCESS = 40
SECONDS_FOR_A_TEST = 60
SKIPPED = 77


def installed(pattern: str) -> Path | None:
    return next(Path("/usr").glob(pattern), None)


class Piglit:
    def __init__(self, root: Path, caprock: Path, scratch: str) -> None:
        self.root = root
        self.caprock = caprock
        self.scratch = scratch

    def tests(self) -> dict[str, Path]:
        """By name: the group, then the path below its execution folder."""
        found = {}
        for tree in ("tests", "generated_tests"):
            for group in GROUPS:
                folder = self.root / tree / "spec" / group / "execution"
                for path in folder.rglob("*.shader_test"):
                    found[f"{group}/{path.relative_to(folder).with_suffix('')}"] = path
        return dict(sorted(found.items()))

    def launcher(self, device: str) -> list[str]:
        if device != LAVAPIPE:
            return [str(self.caprock), "exec", "-t", device, "--"]
        manifest = installed("share/vulkan/icd.d/lvp_icd*.json")
        return [*self.launcher("nir"), "env", f"VK_DRIVER_FILES={manifest}",
                f"VK_ICD_FILENAMES={manifest}"]

    def output(self, device: str, program: str, paths: list[Path]) -> str:
        command = [*self.launcher(device), str(self.root / "bin" / program), *map(str, paths),
                   "-auto", "-fbo", *(["-report-subtests"] if len(paths) > 1 else [])]
        variables = {"PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(self.root),
                     "MESA_SHADER_CACHE_DISABLE": "true", "XDG_RUNTIME_DIR": self.scratch}
        try:
            return subprocess.run(command, env=os.environ | variables, cwd=self.scratch, text=True,
                                  errors="replace", stdin=subprocess.DEVNULL,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  timeout=SECONDS_FOR_A_TEST * max(len(paths), 1)).stdout
        except subprocess.TimeoutExpired:
            return ""

    def run_alone(self, device: str, path: Path) -> str:
        output = self.output(device, "shader_runner", [path])
        found = re.search(r'PIGLIT: \{"result": "(\w+)"', output)
        return found[1] if found else "crash"

    def run_together(self, device: str, paths: list[Path]) -> list[str]:
        """Tests in one process can upset each other, so one that does not pass runs again alone."""
        output = self.output(device, "shader_runner", paths) if len(paths) > 1 else ""
        passed = set(re.findall(r'\{"subtest": \{"(.*)" : "pass"', output))
        names = Counter(path.stem for path in paths)
        return ["pass" if path.stem in passed and names[path.stem] == 1
                else self.run_alone(device, path) for path in paths]

    def run(self, device: str, tests: dict[str, Path], jobs: int) -> dict[str, str]:
        # A test that limits its own memory would limit the others'.
        lonely = [name for name, path in tests.items() if b"rlimit" in path.read_bytes()]
        others = [name for name in tests if name not in lonely]
        batches = [[name] for name in lonely]
        batches += [others[start:start + TESTS_IN_A_PROCESS]
                    for start in range(0, len(others), TESTS_IN_A_PROCESS)]

        def run_batch(names: list[str]) -> dict[str, str]:
            return dict(zip(names, self.run_together(device, [tests[name] for name in names])))

        with ThreadPoolExecutor(jobs) as pool:
            return {name: result for found in pool.map(run_batch, batches)
                    for name, result in found.items()}


def read_expectations() -> list[list[str]]:
    lines = (HERE / "piglit-expectations.txt").read_text().splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def expected_results(expectations: list[list[str]], name: str, device: str) -> list[str]:
    for pattern, results, *devices in expectations:
        if fnmatchcase(name, pattern) and (not devices or device in devices):
            return results.split("|")
    return ["pass"]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def summary(results: dict[str, str], baseline: dict[str, str]) -> str:
    """Passes in each group, among the tests that the baseline passes or else among all."""
    parts = []
    for group in GROUPS:
        names = [name for name in results
                 if name.startswith(group) and baseline.get(name, "pass") == "pass"]
        parts.append(f"{group} {sum(results[name] == 'pass' for name in names)}/{len(names)}")
    return "  ".join(parts)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=["tgl", "sm75", "cypress"])
    parser.add_argument("--caprock", type=Path, default=HERE.parent / "build/src/tools/caprock")
    parser.add_argument("--match", default="*", metavar="GLOB", help="only tests with such a name")
    parser.add_argument("--sample", type=int, metavar="N", help="N tests drawn at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--beside-lavapipe", action="store_true",
                        help="count among the tests that it passes, and compare CPU time")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    return parser.parse_args()


def check_targets(piglit: Piglit, arguments: argparse.Namespace) -> int:
    tests = {name: path for name, path in piglit.tests().items()
             if fnmatchcase(name, arguments.match)}
    if arguments.sample and arguments.sample < len(tests):
        drawn = random.Random(arguments.seed).sample(list(tests.items()), arguments.sample)
        tests = dict(sorted(drawn))
    if not tests:
        sys.exit("no test has such a name")

    expectations = read_expectations()
    baseline: dict[str, str] = {}
    baseline_seconds = 0.0
    surprises = 0
    for device in [LAVAPIPE] * arguments.beside_lavapipe + arguments.targets:
        started = cpu_seconds()
        results = piglit.run(device, tests, arguments.jobs)
        seconds = cpu_seconds() - started
        ratio = f" ({seconds / baseline_seconds:.2f} of lavapipe's)" if baseline else ""
        print(f"{device:8} {summary(results, baseline)}  {seconds:.0f} s{ratio}", flush=True)
        if device == LAVAPIPE:
            baseline, baseline_seconds = results, seconds
            continue
        for name, result in results.items():
            if result not in expected_results(expectations, name, device):
                surprises += 1
                print(f"unexpected on {device}: {name} {result}", flush=True)
    return int(surprises > 0)


def main() -> int:
    arguments = parse_arguments()
    root = installed("lib/*/piglit")
    if not root or not installed("lib/*/dri/zink_dri.so"):
        print("piglit or Zink (libgl1-mesa-dri) is not installed")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        piglit = Piglit(root, arguments.caprock.resolve(), scratch)
        for device in arguments.targets:
            # Without Zink, Mesa would fall back to a driver that passes everything.
            about = piglit.output(device, "glinfo", [])
            if not re.search(rf"zink \(Caprock {re.escape(device)}:.*\nGL_VERSION = 3\.3", about):
                sys.exit(f"Zink does not give OpenGL 3.3 on {device}:\n{about[:2000]}")
        return check_targets(piglit, arguments)


if __name__ == "__main__":
    sys.exit(main())
