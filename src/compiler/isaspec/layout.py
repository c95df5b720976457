"""Where a value's bits lie in an instruction."""

from dataclasses import dataclass

from compiler.isaspec.document import Element


@dataclass(frozen=True)
class Piece:
    """`width` bits of a value, from its bit `shift`, within one 64-bit word of the instruction."""

    low: int
    width: int
    shift: int

    @property
    def ones(self) -> int:
        return (1 << self.width) - 1


@dataclass(frozen=True)
class Layout:
    pieces: tuple[Piece, ...]
    width: int  # Of the value, with the bits that are not stored.

    @property
    def mask(self) -> int:
        return self.place(-1)

    @property
    def value_mask(self) -> int:
        return sum(piece.ones << piece.shift for piece in self.pieces)

    def place(self, value: int) -> int:
        return sum((value >> piece.shift & piece.ones) << piece.low for piece in self.pieces)


def parse_layout(element: Element, text: str, size: int) -> Layout:
    """Reads `high:low`, `bit` and `zN` (N zeros that are not stored), most significant first."""
    pieces: list[Piece] = []
    shift = used = 0
    for token in reversed(text.split()):
        if token.startswith("z"):
            shift += element.number(token[1:])
            continue
        bounds = [element.number(bound) for bound in token.split(":")]
        high, low = bounds[0], bounds[-1]
        if not 0 <= low <= high < size:
            element.fail(f"bits {token} are not within {size - 1}:0")
        if used & (2 << high) - (1 << low):
            element.fail(f"bits {token} are listed twice")
        used |= (2 << high) - (1 << low)
        while low <= high:
            width = min(high, low | 63) - low + 1
            pieces.append(Piece(low, width, shift))
            low += width
            shift += width
    if not pieces or shift > 64:
        element.fail("a field has 1 to 64 bits")
    return Layout(tuple(pieces), shift)
