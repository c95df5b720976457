"""Expands a Mako template over the intrinsic table: intrinsics_gen.py TEMPLATE OUTPUT."""

import sys
from pathlib import Path

from mako.template import Template

from compiler.nir.intrinsics import INDICES, INTRINSICS, STAGES


def main() -> None:
    template, output = sys.argv[1:]
    text = Template(Path(template).read_text()).render(intrinsics=INTRINSICS, indices=INDICES,
                                                       stages=STAGES)
    Path(output).write_text(text)


if __name__ == "__main__":
    main()
