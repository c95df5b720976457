"""Measures Caprock beside Mesa 25, or how it scales. docs/benchmarks.md has the method."""

import argparse
import sys
import tempfile
from pathlib import Path

import beside_mesa
import scaling
from runs import BenchmarkError, Settings

EXAMPLES = """examples:
  bin/benchmark shaders/                        tgl at SIMD8, beside Mesa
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
    add("--simd", choices=["8", "16", "32", "auto"],
        help="one Intel width, or each compiler's choice (default: the narrowest)")
    add("--match", default="", metavar="REGEX", help="only shaders whose names match")
    add("--tier", default="core", help="where the folder has a manifest.tsv: core, modern or all")
    add("--every", type=int, default=1, metavar="N", help="only every Nth shader")
    add("--repeat", type=int, default=3, metavar="N", help="take the least of N times (3)")
    add("--worst", type=int, metavar="N", help="list only the N worst shaders by instructions")
    add("--against", type=Path, metavar="CSV",
        help="compare code with these statistics; runs no Mesa and takes no times")
    add("--save", type=Path, metavar="DIR", help="write caprock.csv and mesa.csv here")
    add("--scaling", action="store_true", help="compile generated shaders of growing size")
    add("--caprock", type=Path, metavar="PATH", help="use this binary, and build nothing")
    arguments = parser.parse_args()
    if arguments.every < 1 or arguments.repeat < 1:
        parser.error("--every and --repeat take positive numbers")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    narrowest = {"skl": "8", "tgl": "8", "dg2": "8", "lnl": "16"}.get(arguments.target)
    simd = None if arguments.simd == "auto" else arguments.simd or narrowest
    settings = Settings(arguments.caprock.resolve(), arguments.target, simd,
                        0 if arguments.against else arguments.repeat)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            if arguments.scaling:
                return scaling.run(settings, Path(scratch), arguments.match)
            folder = arguments.folder or beside_mesa.default_folder(Path(scratch))
            names = beside_mesa.select(folder, arguments.match, arguments.tier)[::arguments.every]
            return beside_mesa.run(settings, folder, names, arguments.against, arguments.worst,
                                   arguments.save)
    except (BenchmarkError, OSError) as error:
        print(f"benchmark: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
