"""Reads what R600_DEBUG=vs,ps,cs prints for one shader."""

import re
import struct
from dataclasses import dataclass

# Indented lines belong to a clause. Each starts with a dword address and 1 to 3 dwords.
LINE = re.compile(r"^( ?)(\d{4,}) +((?:[0-9A-Fa-f]{8}(?: |$)){1,3})", re.MULTILINE)
PLAIN = re.compile(r"^bytecode \d+ dw .*?(?=^-{20})", re.MULTILINE | re.DOTALL)
SB = re.compile(r"^===== SHADER #.*?(?=^===== SHADER_END)", re.MULTILINE | re.DOTALL)
NIR = re.compile(r"^-- NIR -+\n(.*?)^-- END", re.MULTILINE | re.DOTALL)
FIELD = re.compile(r"^ +shader->(\S+?) *= *(-?\d+);", re.MULTILINE)
LAST_IN_GROUP = 1 << 31
ALU_EXTENDED = 12  # A prefix of the next CF instruction, not one of its own.


@dataclass(frozen=True)
class Listing:
    text: str
    code: bytes
    control_flow: int
    alu: int
    alu_groups: int
    fetch: int

    @property
    def optimised_by_sb(self) -> bool:
        return " OPT " in self.text.partition("\n")[0]


def parse(log: str, dwords: int) -> Listing:
    """Rebuilds the binary from the last listing. Dwords it leaves out are padding."""
    listings = SB.findall(log) or PLAIN.findall(log)
    if not listings:
        raise ValueError("the driver prints no listing")
    code = [0] * dwords
    control_flow = alu = alu_groups = fetch = 0
    for indent, address, digits in LINE.findall(listings[-1]):
        words = [int(word, 16) for word in digits.split()]
        code[int(address):int(address) + len(words)] = words
        if not indent:
            control_flow += (words[-1] >> 26 & 0xF) != ALU_EXTENDED
        elif len(words) == 2:
            alu += 1
            alu_groups += bool(words[0] & LAST_IN_GROUP)
        elif len(words) == 3:
            fetch += 1
    if len(code) != dwords:
        raise ValueError("the listing is longer than the program")
    binary = struct.pack(f"<{dwords}I", *code)
    return Listing(listings[-1], binary, control_flow, alu, alu_groups, fetch)


def final_nir(log: str) -> str:
    return "".join(NIR.findall(log)[-1:])


def shader_fields(log: str) -> dict[str, int]:
    """The driver's description of inputs and outputs. Fields that are 0 are absent."""
    return {name: int(value) for name, value in FIELD.findall(log)}
