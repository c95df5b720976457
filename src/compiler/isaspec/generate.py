"""Turns an instruction set's XML description into a C++ header and source file."""

import argparse
import re
import sys
from pathlib import Path

from mako.template import Template

from compiler.isaspec import codegen
from compiler.isaspec.document import SpecError, read_document
from compiler.isaspec.model import Enum, Field, Format, Isa, leaves


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def enumerator(enum: Enum, name: str) -> str:
    return name if name[0].isdigit() else f"static_cast<uint32_t>({enum.type}::{name})"


def members(form: Format) -> dict[str, str]:
    """The C++ type of each member of a generated struct."""
    fields = [leaf for body in form.bodies.values() for leaf, _ in leaves(body)
              if isinstance(leaf, Field)]
    types = {}
    for field in fields:
        width = max(other.layout.width for other in fields if other.name == field.name)
        if field.enum:
            types[field.name] = field.enum.type
        elif width == 1 and not field.bias:
            types[field.name] = "bool"
        else:
            types[field.name] = f"{'' if field.signed else 'u'}int{32 if width <= 32 else 64}_t"
    return types


def render(template: str, isa: Isa, header: Path) -> str:
    text: str = Template(filename=str(Path(__file__).with_name(template))).render(
        isa=isa, header=header.name, codegen=codegen, snake_case=snake_case,
        enumerator=enumerator, members=members, leaves=leaves)
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("description", "header", "source"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    try:
        isa = Isa(read_document(arguments.description))
    except SpecError as error:
        print(error, file=sys.stderr)
        return 1
    arguments.header.write_text(render("isa.h.mako", isa, arguments.header))
    arguments.source.write_text(render("isa.cpp.mako", isa, arguments.header))
    return 0


if __name__ == "__main__":
    sys.exit(main())
