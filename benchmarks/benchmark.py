"""Measures Caprock beside Mesa 25, or how it scales. docs/benchmarks.md has the method."""

import argparse
import sys
import tempfile
from pathlib import Path

import beside_mesa
import plot
import scaling
import tables
from comparison import Comparison
from runs import BenchmarkError, Rows, Settings, read_rows, write_rows

# Each target of docs/performance.md, with its width.
HEADLINE_TARGETS = [("tgl", "8"), ("dg2", "16"), ("sm75", None), ("cypress", None)]
NARROWEST = {"skl": "8", "tgl": "8", "dg2": "8", "lnl": "16"}

EXAMPLES = """examples:
  bin/benchmark shaders/                        tgl at SIMD8, beside Mesa
  bin/benchmark --all --sample 60 --plot plot.svg shaders/
  bin/benchmark -t dg2 --simd 16 shaders/
  bin/benchmark --caprock build/src/tools/caprock --against mesa.csv shaders/
  bin/benchmark --scaling"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bin/benchmark", description=__doc__, epilog=EXAMPLES,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", nargs="?", type=Path,
        help="SPIR-V files; each subfolder is an app (default: ~/.cache/caprock/corpus if it "
             "exists, else the examples)")
    add("-t", "--target", default="tgl", help="(default: tgl)")
    add("--all", action="store_true",
        help="the headline figures: four targets, the build with validators, and -j 2")
    add("--simd", choices=["8", "16", "32", "auto"],
        help="one Intel width, or each compiler's choice (default: the narrowest)")
    add("--match", default="", metavar="REGEX", help="only shaders whose names match")
    add("--tier", default="core", help="where the folder has a manifest.tsv: core, modern or all")
    add("--every", type=int, default=1, metavar="N", help="only every Nth shader")
    add("--sample", type=int, metavar="N", help="only N shaders, drawn at random")
    add("--seed", type=int, default=1, metavar="N", help="for --sample (1)")
    add("--repeat", type=int, default=3, metavar="N", help="take the least of N times (3)")
    add("--worst", type=int, metavar="N", help="list only the N worst shaders by instructions")
    add("--against", type=Path, metavar="CSV", action="append",
        help="compare code with these statistics; runs no Mesa and takes no times; may be "
             "repeated")
    add("--plot", type=Path, metavar="SVG", help="draw the ratios")
    add("--save", type=Path, metavar="DIR", help="write caprock.csv and mesa.csv here")
    add("--scaling", action="store_true", help="compile generated shaders of growing size")
    add("--caprock", type=Path, metavar="PATH", help="use this binary, and build nothing")
    add("--validating", type=Path, metavar="PATH", help="also time this build, with validators")
    arguments = parser.parse_args()
    if any(number is not None and number < 1
           for number in (arguments.every, arguments.sample, arguments.repeat)):
        parser.error("--every, --sample and --repeat take positive numbers")
    return arguments


def chosen_settings(arguments: argparse.Namespace) -> list[Settings]:
    simd = None if arguments.simd == "auto" else arguments.simd or NARROWEST.get(arguments.target)
    validating = arguments.validating and arguments.validating.resolve()
    targets = HEADLINE_TARGETS if arguments.all else [(arguments.target, simd)]
    return [Settings(arguments.caprock.resolve(), target, width,
                     0 if arguments.against else arguments.repeat, validating)
            for target, width in targets]


def saved_rows(paths: list[Path], target: str) -> Rows:
    return {name: row for path in paths
            for name, row in read_rows(path.read_text("utf-8-sig").splitlines(), target).items()}


def compare(arguments: argparse.Namespace, folder: Path) -> int:
    selected = beside_mesa.select(folder, arguments.match, arguments.tier)[::arguments.every]
    names = beside_mesa.sample(selected, arguments.sample or len(selected), arguments.seed)
    comparisons: list[Comparison] = []
    for settings in chosen_settings(arguments):
        saved = saved_rows(arguments.against, settings.target) if arguments.against else None
        comparison = beside_mesa.compare(settings, folder, names, saved)
        # This needs no Mesa, and so takes no sample, which one large shader could dominate.
        if arguments.all and settings.repeat and not comparisons:
            comparison.speedup_of_two_jobs = beside_mesa.speedup_of_two_jobs(settings, folder,
                                                                             selected)
        comparisons.append(comparison)
        if not arguments.all or arguments.worst is not None:
            tables.print_details(comparison, arguments.worst)
        if arguments.save:
            into = arguments.save / (settings.target if arguments.all else "")
            into.mkdir(parents=True, exist_ok=True)
            write_rows(into / "caprock.csv", comparison.ours)
            if saved is None:
                write_rows(into / "mesa.csv", comparison.theirs)
    tables.print_headlines(comparisons)
    if arguments.plot:
        arguments.plot.write_text(plot.draw(comparisons))
    return int(any(comparison.has_failures() for comparison in comparisons))


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            if arguments.scaling:
                for settings in chosen_settings(arguments):
                    scaling.run(settings, Path(scratch), arguments.match)
                return 0
            return compare(arguments, arguments.folder or beside_mesa.default_folder(Path(scratch)))
    except (BenchmarkError, OSError) as error:
        print(f"benchmark: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
