"""Expands a Mako template over the opcode table: opcodes_gen.py TEMPLATE OUTPUT."""

import math
import sys
from pathlib import Path

from mako.template import Template

from compiler.nir.meaning import Term
from compiler.nir.opcode_table import Opcode
from compiler.nir.opcodes import OPCODES


def width_text(term: Term) -> str:
    return str(term.width or "bit_size")


def format_text(term: Term) -> str:
    return f"controls.format({width_text(term)})"


def float_call(term: Term, args: list[str]) -> str:
    name = term.primitive.removeprefix("float_")
    rounding = [f"Rounding::{term.detail}"] if term.detail else []
    if name == "constant":
        assert isinstance(term.detail, (int, float))
        value = "HUGE_VAL" if math.isinf(term.detail) else float(term.detail).hex()
        return f"float_ops::encode({{{width_text(term)}}}, {value})"
    if name == "to_float":
        formats = [format_text(term.args[0]), format_text(term)]
    elif name.startswith("to_"):
        formats = [format_text(term.args[0]), width_text(term)]
    elif name.startswith("from_"):
        formats = [width_text(term.args[0]), format_text(term)]
    else:
        formats = [format_text(term.args[0])]
    return f"float_ops::{name}({', '.join(formats + args + rounding)})"


def expression(term: Term, args: list[str]) -> str:
    if term.primitive.startswith("float_"):
        return float_call(term, args)
    match term.primitive:
        case "operand":
            return f"src[{term.detail}][lane]"
        case "constant":
            return f"static_cast<uint64_t>({term.detail}) & low_bits({width_text(term)})"
        case "unsized_width":
            return "bit_size"
        case "select":
            return f"{args[0]} ? {args[1]} : {args[2]}"
    call = f"int_ops::{term.primitive}({', '.join([width_text(term.args[0])] + args)})"
    return f"{call} & low_bits({width_text(term)})"


def lane_statements(op: Opcode) -> list[str]:
    """C++ that evaluates `op` for one lane."""
    lines: list[str] = []
    names: dict[str, str] = {}

    def name_of(term: Term) -> str:
        text = expression(term, [name_of(arg) for arg in term.args])
        if text not in names:
            names[text] = f"t{len(names)}"
            lines.append(f"const uint64_t {names[text]} = {text};")
        return names[text]

    stores = [f"dst[{i}][lane] = {name_of(result)};" for i, result in enumerate(op.results)]
    if op.undefined:
        stores.append(f"undefined |= {name_of(op.undefined)} << lane;")
    return lines + stores


def main() -> None:
    template, output = sys.argv[1:]
    text = Template(Path(template).read_text()).render(opcodes=list(OPCODES.values()),
                                                       lane_statements=lane_statements)
    # An untouched header rebuilds nothing.
    if not Path(output).exists() or Path(output).read_text() != text:
        Path(output).write_text(text)


if __name__ == "__main__":
    main()
