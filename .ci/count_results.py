"""Prints `N passed, N failed` for JUnit result files, and exits 1 unless all is well."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--failed-steps", type=int, default=0,
                        help="steps that failed, perhaps before they ran any test")
    arguments = parser.parse_args()

    counts: Counter[str] = Counter()
    for path in arguments.files:
        if not path.exists():
            print(f"no results in {path}")
            counts["failed"] += 1
            continue
        for case in ElementTree.parse(path).iter("testcase"):
            counts[outcome(case)] += 1
            if outcome(case) != "passed":
                print(f"{outcome(case)}: {case.get('classname')} {case.get('name')}")

    failed = max(counts["failed"], arguments.failed_steps)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")
    return 1 if failed or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
