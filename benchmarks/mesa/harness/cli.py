"""The command line of `mesa`."""

import argparse
import csv
import json
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from . import intel, prefix, spirv
from .caprock_driver import CaprockDriver
from .nouveau import Nouveau
from .r600 import R600
from .result import Options, Peer, Rejected, Result, Unavailable

TARGETS = [*intel.PARTS, "sm75", "cypress"]
COLUMNS = "compiler status simd instructions registers spills loops cycles compile_us".split()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="mesa", description="Compiles SPIR-V with Mesa and prints statistics as CSV."
    )
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="FILE.spv|DIR")
    add("-t", "--target", required=True, choices=TARGETS, action="append")
    add("--dump", type=Path, metavar="DIR", help="write code, listings and metadata here")
    add("--repeat", type=_positive, default=3, metavar="N", help="report the best of N (3)")
    add("--simd", type=int, choices=[8, 16, 32], help="Intel: keep this width only")
    add("--compiler", choices=["sfn", "sb"], help="cypress: Mesa 25's sfn (default) or 22's sb")
    add("--via-glsl", action="store_true", help="sm75, cypress: always go through GLSL")
    add("--caprock-icd", type=Path, metavar="JSON", help="time this driver in place of ANV")
    add("--timeout", type=_positive, default=120, metavar="S", help="per shader (120)")
    add("--no-time", action="store_true", help="compile once and omit compile_us")
    arguments = parser.parse_args()

    if len(arguments.target) > 1:
        parser.error("one target at a time")
    arguments.target = arguments.target[0]
    part = intel.PARTS.get(arguments.target)
    if arguments.simd and not (part and arguments.simd in part.widths):
        parser.error(f"--simd {arguments.simd} does not apply to {arguments.target}")
    if arguments.compiler and arguments.target != "cypress":
        parser.error("--compiler applies to cypress only")
    if arguments.via_glsl and part:
        parser.error("--via-glsl applies to sm75 and cypress only")
    for path in arguments.inputs:
        if not path.exists():
            parser.error(f"{path} does not exist")
    dumps = [_dump_name(name) for name, _ in _shaders(arguments.inputs)]
    if not dumps:
        parser.error("no .spv file among the inputs")
    if arguments.dump and len(set(dumps)) < len(dumps):
        parser.error("two inputs would be dumped under one name")
    return arguments


def _create_peer(arguments: argparse.Namespace) -> Peer:
    if not prefix.READY.exists():
        raise Unavailable("run benchmarks/mesa/setup first")
    options = Options(
        repeat=1 if arguments.no_time else arguments.repeat,
        timeout_s=arguments.timeout,
        dump=arguments.dump is not None,
        simd=arguments.simd,
        via_glsl=arguments.via_glsl,
    )
    if arguments.caprock_icd:
        return CaprockDriver(arguments.target, options, arguments.caprock_icd)
    if arguments.target == "sm75":
        return Nouveau(options)
    if arguments.target == "cypress":
        return R600(options, use_sb=arguments.compiler == "sb")
    return intel.Intel(arguments.target, options)


def _shaders(inputs: list[Path]) -> Iterator[tuple[str, Path]]:
    """Files under a directory are named relative to it, others as they were given."""
    for given in inputs:
        if given.is_dir():
            yield from ((str(p.relative_to(given)), p) for p in sorted(given.rglob("*.spv")))
        else:
            yield str(given), given


def _compile(peer: Peer, path: Path) -> Result:
    try:
        module = spirv.Module(path.read_bytes())
    except (OSError, spirv.Malformed) as error:
        raise Rejected("invalid", str(error)) from None
    except spirv.OtherStage as error:
        raise Rejected("unsupported", str(error)) from None
    try:
        return peer.compile(module)
    except (ValueError, LookupError) as error:
        raise Rejected("failed", f"cannot read the driver's output: {error!r}") from None


def _dump_name(name: str) -> str:
    path = Path(name)
    outside = path.is_absolute() or ".." in path.parts
    return (path.name if outside else name).removesuffix(".spv")


def _dump(directory: Path, name: str, result: Result) -> None:
    stem = directory / _dump_name(name)
    stem.parent.mkdir(parents=True, exist_ok=True)
    for suffix in ("asm", "const", "gl.spv", "glsl"):  # Not every target writes these again.
        Path(f"{stem}.{suffix}").unlink(missing_ok=True)
    fields: dict[str, object] = {"compiler": result.compiler, **result.metadata}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
    Path(f"{stem}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    for suffix, data in result.files.items():
        Path(f"{stem}.{suffix}").write_bytes(data)


def _run(arguments: argparse.Namespace) -> None:
    peer = _create_peer(arguments)
    columns = COLUMNS[:-1] if arguments.no_time else COLUMNS
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["shader", "target", *columns])
    for name, path in _shaders(arguments.inputs):
        try:
            result = _compile(peer, path)
        except Rejected as rejection:
            print(f"{name}: {rejection.status}: {rejection}", file=sys.stderr)
            result = Result(peer.name, rejection.status)
        if arguments.dump and result.status == "ok":
            _dump(arguments.dump, name, result)
        table.writerow([name, arguments.target, *(getattr(result, c) for c in columns)])
        sys.stdout.flush()


def main() -> int:
    try:
        _run(_parse_arguments())
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        sys.stdout = sys.stderr  # Spares the final flush of a closed pipe.
        return 128 + signal.SIGPIPE
    except (Unavailable, OSError) as error:
        print(f"mesa: {error}", file=sys.stderr)
        return 2
    return 0
