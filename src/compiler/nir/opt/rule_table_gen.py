"""Writes the tables of rule_table.h: rule_table_gen.py TEMPLATE OUTPUT."""

import dataclasses
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from mako.template import Template

from compiler.nir.opcodes import OPCODES
from compiler.nir.opt.rules.language import Node, Phase, Rule, literal_bits
from compiler.nir.opt.rules.table import RULES

# RuleNeeds and RuleGroup::kBuckets.
INEXACT, UNFLUSHED, MISSING_OPCODE, LOWER_PHASE, USE_COUNTS, OPTIMISING = (1 << i for i in range(6))
BUCKETS = 32
ANYTHING = Node("variable")


def is_constant(node: Node) -> bool:
    return node.kind in ("constant", "literal")


def operand_orders(node: Node) -> Iterator[Node]:
    """A constant is always the second operand of a commutative opcode, unless both are."""
    for choice in itertools.product(*map(operand_orders, node.args)):
        args = list(choice)
        orders = [args]
        if node.kind == "op" and OPCODES[node.name].commutative:
            orders.append([args[1], args[0], *args[2:]])
            orders = [o for o in orders if not is_constant(o[0]) or is_constant(o[1])]
        for order in orders:
            yield dataclasses.replace(node, args=order)


def shape(node: Node, names: dict[str, int]) -> str:
    """Equal for patterns that differ only in the names of their variables."""
    if node.kind in ("variable", "constant"):
        return f"{node.kind}{names.setdefault(node.name, len(names))}"
    return f"{node.name}{node.value}{node.once}({','.join(shape(a, names) for a in node.args)})"


def source_key(node: Node) -> tuple[str, int]:
    if node.kind == "op":
        return f"op_key(Op::{node.name})", 0xffff
    if node.kind == "literal" and 32 in node.width.allowed:
        return f"constant_key({literal_bits(node.value, 32):#x})", 0xffff
    return ("kConstantKey", 0x8000) if is_constant(node) else ("uint64_t{0}", 0)


def packed_keys(nodes: Sequence[Node]) -> str:
    keys = [source_key(node) for node in nodes]
    mask = sum(m << 16 * i for i, (_, m) in enumerate(keys))
    return " | ".join(f"{k} << {16 * i}" for i, (k, _) in enumerate(keys)) + f", {mask:#x}"


def buckets(search: Node, source: int) -> Sequence[int]:
    """Where RuleGroup::bucket puts the keys that this source may have."""
    if source >= len(search.args) or search.args[source].kind == "variable":
        return range(BUCKETS)
    if is_constant(search.args[source]):
        return [BUCKETS - 1]
    return [(list(OPCODES).index(search.args[source].name) + 1) % (BUCKETS - 1)]


def needs(rule: Rule) -> int:
    return (INEXACT * (not rule.exact) | UNFLUSHED * rule.unflushed
            | (MISSING_OPCODE if rule.lowering else OPTIMISING)
            | LOWER_PHASE * (rule.lowering and Phase.MAIN not in rule.phase)
            | USE_COUNTS * any(node.once for node in rule.search.walk()))


class Tables:
    def __init__(self) -> None:
        self.nodes = {"{}": 0}
        self.literals: dict[str, int] = {}
        self.conditions = [0]
        self.variants: list[str] = []
        self.searches: list[Node] = []
        self.needs: list[int] = []
        self.groups: list[str] = []
        self.starts = [0]

    def what(self, node: Node, rule: Rule) -> str | int:
        if node.kind == "literal":
            text = ", ".join(f"{literal_bits(node.value, width):#x}" for width in (16, 32, 64))
            return self.literals.setdefault(text, len(self.literals))
        if node.kind in ("op", "fact"):
            return f"uint16_t({node.kind.capitalize()}::{node.name})"
        return list(rule.variables).index(node.name)

    def add_node(self, node: Node, rule: Rule) -> int:
        args = ", ".join(str(self.add_node(arg, rule)) for arg in node.args)
        varying = [width for width in rule.widths if len(width.allowed) > 1]
        # Class 0 is for nodes of a fixed width.
        width_class = varying.index(node.width.root) + 1 if node.width.root in varying else 0
        text = (f"{{{node.kind}, {sum(node.width.allowed)}, {width_class}, {int(node.once)}, "
                f"{int(node.folds())}, {self.what(node, rule)}, {{{args}}}}}")
        return self.nodes.setdefault(text, len(self.nodes))

    def add_rule(self, rule: Rule) -> None:
        conditions = len(self.conditions) if rule.conditions else 0
        if rule.conditions:
            self.conditions += [self.add_node(c, rule) for c in rule.conditions] + [0]
        replace = self.add_node(rule.replace, rule)
        seen = set()
        for search in operand_orders(rule.search):
            # Conditions may tell apart variables that the pattern does not.
            signature = shape(search, {name: i for i, name in enumerate(rule.variables)}
                              if rule.conditions else {})
            if signature in seen:
                continue
            seen.add(signature)
            self.searches.append(search)
            self.needs.append(needs(rule))
            inner = [(arg.args + [ANYTHING] * 2)[i] for arg in search.args[:2] for i in range(2)]
            self.variants.append(
                f"{{{packed_keys(search.args)}, {packed_keys(inner)}, "
                f"{self.add_node(search, rule)}, {replace}, {conditions}, "
                f"RuleNeeds({needs(rule)}), {int(rule.last_resort)}}}")

    def add_group(self, first: int) -> None:
        rows = []
        for source in range(2):
            masks = [0] * BUCKETS
            for bit, search in enumerate(self.searches[first:first + 64]):
                for bucket in buckets(search, source):
                    masks[bucket] |= 1 << bit
            rows.append(f"{{{', '.join(map(hex, masks))}}}")
        lowering, counting = (
            sum(1 << bit for bit, have in enumerate(self.needs[first:first + 64]) if have & need)
            for need in (MISSING_OPCODE, USE_COUNTS))
        self.groups.append(f"{{{first}, {lowering:#x}, {counting:#x}, {{{{{', '.join(rows)}}}}}}}")


def main() -> None:
    tables = Tables()
    for phases in (Phase.MAIN | Phase.LOWER, Phase.LATE):
        for name in OPCODES:
            first = len(tables.variants)
            for rule in RULES:
                if rule.search.name == name and rule.phase & phases:
                    tables.add_rule(rule)
            for start in range(first, len(tables.variants), 64):
                tables.add_group(start)
            tables.starts.append(len(tables.groups))
    template, output = map(Path, sys.argv[1:])
    output.write_text(Template(template.read_text()).render(
        tables=tables, variables=max(len(rule.variables) for rule in RULES),
        widths=max(len(rule.widths) for rule in RULES)))


if __name__ == "__main__":
    main()
