"""The language of rewrite rules: parsing, and inference of widths.

An expression is Python syntax over opcodes. The operators + - * & | ^ ~ << >> == != stand for the
integer opcodes (>> is ushr). A lower-case name matches any value and an upper-case name any
constant. `x@16` fixes a width, and `once(x)` matches only a value with a single use. Conditions and
replacements may use FACTS.
"""

from __future__ import annotations

import ast
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Flag, auto

from compiler.nir.opcode_table import Type
from compiler.nir.opcodes import OPCODES

# Constants that the analyses know about a variable.
FACTS = {
    "bits": "its width",
    "ones": "the bits that may be set",
    "most": "an unsigned upper bound",
    "low": "a lower bound of a float that is not NaN, with -0 below +0",
    "high": "an upper bound, likewise",
    "number": "whether a float is never NaN",
    "whole": "whether rounding a float to an integer keeps it",
}

INTEGERS, FLOATS = frozenset((8, 16, 32, 64)), frozenset((16, 32, 64))
ANY_WIDTH = INTEGERS | {1}
TAKE_BOOLEANS = {"mov", "bcsel", "inot", "iand", "ior", "ixor", "ieq", "ine"}
OPERATORS: dict[type, str] = {
    ast.Add: "iadd", ast.Sub: "isub", ast.Mult: "imul", ast.BitAnd: "iand", ast.BitOr: "ior",
    ast.BitXor: "ixor", ast.LShift: "ishl", ast.RShift: "ushr", ast.Invert: "inot",
    ast.USub: "ineg", ast.Eq: "ieq", ast.NotEq: "ine",
}


class Phase(Flag):
    MAIN = auto()   # Towards one canonical form.
    LOWER = auto()  # Expansions that wait until operands have had their chance to become constant.
    LATE = auto()   # Away from the canonical form, towards the target's instructions.


class Width:
    """The widths that a set of nodes may share."""

    def __init__(self, allowed: frozenset[int] = ANY_WIDTH) -> None:
        self._allowed = allowed
        self._parent: Width | None = None

    @property
    def root(self) -> Width:
        return self._parent.root if self._parent else self

    @property
    def allowed(self) -> frozenset[int]:
        return self.root._allowed

    def unify(self, other: Width) -> None:
        mine, theirs = self.root, other.root
        mine._allowed &= theirs._allowed
        if not mine._allowed:
            raise ValueError("widths do not agree")
        if mine is not theirs:
            theirs._parent = mine


@dataclass
class Node:
    kind: str  # "op", "variable", "constant", "literal" or "fact"
    name: str = ""
    args: list[Node] = field(default_factory=list)
    width: Width = field(default_factory=Width)
    value: int | float = 0
    once: bool = False

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def folds(self) -> bool:
        """Whether this is a constant once the rule has matched."""
        return all(a.folds() for a in self.args) if self.kind == "op" else self.kind != "variable"


def literal_bits(value: int | float, width: int) -> int:
    if isinstance(value, int):
        return value & (1 << width) - 1
    code = {16: "<e", 32: "<f", 64: "<d"}[width]
    try:
        return int.from_bytes(struct.pack(code, value), "little")
    except OverflowError:
        return literal_bits(value * float("inf"), width)


def width_of_type(name: str, operand: Type, unsized: Width) -> Width:
    if operand.bit_size:
        return Width(frozenset((operand.bit_size,)))
    if name not in TAKE_BOOLEANS:
        unsized.unify(Width(FLOATS if operand.base == "float_" else INTEGERS))
    return unsized


class Parser:
    def __init__(self) -> None:
        self.variables: dict[str, Width] = {}

    def operation(self, name: str, operands: list[ast.expr]) -> Node:
        op, unsized = OPCODES[name], Width()
        if len(operands) != len(op.inputs) or op.output.components:
            raise ValueError(f"{name} does not take these operands")
        args = [self.parse(operand) for operand in operands]
        for arg, expected in zip(args, op.inputs):
            arg.width.unify(width_of_type(name, expected, unsized))
        return Node("op", name, args, width_of_type(name, op.output, unsized))

    def fact(self, name: str, operand: ast.expr) -> Node:
        subject = self.parse(operand)
        if name == "bits":
            return Node("fact", name, [subject], Width(frozenset((32,))))
        subject.width.unify(Width(INTEGERS if name in ("ones", "most") else FLOATS))
        width = Width(frozenset((1,))) if name in ("number", "whole") else subject.width
        return Node("fact", name, [subject], width)

    @staticmethod
    def literal(value: int | float) -> Node:
        allowed = {bool: frozenset((1,)), float: FLOATS}.get(type(value), ANY_WIDTH)
        return Node("literal", width=Width(allowed), value=value)

    def parse(self, tree: ast.expr) -> Node:
        match tree:
            case ast.Constant(value=int(value) | float(value)):
                return self.literal(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value) | float(value))):
                return self.literal(-value)
            case ast.Name(id=name):
                kind = "constant" if name[0].isupper() else "variable"
                return Node(kind, name, width=self.variables.setdefault(name, Width()))
            case ast.BinOp(left=left, op=ast.MatMult(), right=ast.Constant(value=int(width))):
                node = self.parse(left)
                node.width.unify(Width(frozenset((width,))))
                return node
            case ast.BinOp(left=left, op=operator, right=right):
                return self.operation(OPERATORS[type(operator)], [left, right])
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return self.operation(OPERATORS[type(comparison)], [left, right])
            case ast.UnaryOp(op=unary, operand=operand):
                return self.operation(OPERATORS[type(unary)], [operand])
            case ast.Call(func=ast.Name(id="once"), args=[operand]):
                node = self.parse(operand)
                node.once = True
                return node
            case ast.Call(func=ast.Name(id=name), args=[operand]) if name in FACTS:
                return self.fact(name, operand)
            case ast.Call(func=ast.Name(id=name), args=operands):
                return self.operation(name, operands)
        raise ValueError(f"cannot read {ast.unparse(tree)}")


def syntax_of(text: str) -> ast.expr:
    return ast.parse(f"({text})", mode="eval").body


@dataclass
class Rule:
    """Where `search` is defined and `where` holds, an exact rule's `replace` has the same bits.

    All NaNs count as one. A rule applies only if the target has the opcodes that it makes, unless
    it is the `last_resort` of a lowering.
    """

    search_text: str
    replace_text: str
    where: str = ""
    phase: Phase = Phase.MAIN
    exact: bool = True
    unflushed: bool = False  # Holds only if denormals are kept.
    lowering: bool = False   # Applies only if the target lacks the searched opcode.
    last_resort: bool = False

    def __post_init__(self) -> None:
        parser = Parser()
        try:
            self.search = parser.parse(syntax_of(self.search_text))
            self.variables = dict(parser.variables)
            self.replace = parser.parse(syntax_of(self.replace_text))
            self.replace.width.unify(self.search.width)
            self.conditions = [parser.parse(syntax_of(c)) for c in self.where.split(" and ") if c]
            self.widths = list(dict.fromkeys(node.width.root for node in self.search.walk()))
            self._check(parser)
        except (KeyError, ValueError, SyntaxError) as error:
            raise ValueError(f"{self}: {error}") from error

    def _check(self, parser: Parser) -> None:
        if parser.variables.keys() != self.variables.keys():
            raise ValueError("a variable is not in the search")
        if not all(c.folds() and c.width.allowed == {1} for c in self.conditions):
            raise ValueError("a condition is not a constant boolean")
        if any(n.width.root not in self.widths and len(n.width.allowed) > 1 for n in self.nodes()):
            raise ValueError("a width is not determined")

    def nodes(self) -> Iterator[Node]:
        for tree in (self.search, self.replace, *self.conditions):
            yield from tree.walk()

    def __str__(self) -> str:
        where = f" where {self.where}" if self.where else ""
        return f"{self.search_text} -> {self.replace_text}{where}"


class RuleList(list[Rule]):
    """Earlier rules win."""

    def __init__(self, phase: Phase) -> None:
        super().__init__()
        self.phase = phase

    def exact(self, search: str, replace: str, where: str = "", unflushed: bool = False) -> None:
        self.append(Rule(search, replace, where, self.phase, unflushed=unflushed))

    def inexact(self, search: str, replace: str, where: str = "") -> None:
        """Equal on real numbers, but not in rounding, the sign of zero, infinities or NaN."""
        self.append(Rule(search, replace, where, self.phase, exact=False, unflushed=True))

    def lower(self, search: str, *choices: str, wait: bool = False) -> None:
        phase = Phase.LOWER | Phase.LATE | (Phase(0) if wait else Phase.MAIN)
        for choice in choices:
            self.append(Rule(search, choice, "", phase, lowering=True,
                             last_resort=choice is choices[-1]))
