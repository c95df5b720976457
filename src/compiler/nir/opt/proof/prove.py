"""Proves the exact rewrite rules with Z3, at every width and under every float mode."""

import argparse
import itertools
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import z3

from compiler.nir.opcodes import OPCODES
from compiler.nir.opt.proof.smt import INTEGER_PRIMITIVES, Bits, FloatMode, as_real, to_smt
from compiler.nir.opt.rules.language import Node, Rule, Width, literal_bits
from compiler.nir.opt.rules.table import RULES

MODES = (FloatMode("default"), FloatMode("flush to zero", flushes=True),
         FloatMode("round toward zero", rounding="toward_zero"))

# Z3 counts its own steps, so the outcome does not depend on the machine.
DEFAULT_EFFORT = 2_000_000
FEW_CASES, MOST_CASES = 64, 1024

# The first operand of these opcodes that counts bits.
COUNTS_FROM = {"ishl": 1, "ishr": 1, "ushr": 1, "ubitfield_extract": 1, "ibitfield_extract": 1,
               "bitfield_insert": 2}


class Outcome(Enum):
    PROVED = "proved at every width and in every mode"
    PARTLY = "proved at narrower widths, or in fewer modes"
    UNDECIDED = "undecided"
    WRONG = "wrong"


@dataclass
class Verdict:
    outcome: Outcome
    detail: str = ""


def is_float_operation(node: Node) -> bool:
    if node.kind != "op":
        return False
    op = OPCODES[node.name]
    return any(t.base == "float_" for t in (op.output, *op.inputs))


def is_float_rule(rule: Rule) -> bool:
    return any(map(is_float_operation, rule.nodes()))


def float_order(a: Bits) -> Bits:
    """A signed integer that sorts as the float does, with -0 below +0."""
    return z3.If(a < 0, a ^ (1 << a.size() - 1) - 1, a)


def solve(formula: Any, effort: int) -> tuple[Any, Any]:
    solver = z3.Solver()
    solver.set("rlimit", effort)
    solver.add(z3.simplify(formula))
    answer = solver.check()
    return answer, solver.model() if answer == z3.sat else None


class Claim:
    """One rule at one choice of widths and one float mode."""

    def __init__(self, rule: Rule, widths: dict[Width, int], mode: FloatMode) -> None:
        self.rule, self.widths, self.mode = rule, widths, mode
        self.assumptions: list[Any] = []
        self.primitives = INTEGER_PRIMITIVES

    def width(self, node: Node) -> int:
        return self.widths.get(node.width.root) or min(node.width.allowed)

    def fact(self, node: Node) -> Bits:
        subject = self.value(node.args[0])[0]
        if node.name == "bits":
            return z3.BitVecVal(subject.size(), 32)
        fact = z3.BitVec(f"{node.name}({node.args[0].name})", self.width(node))
        self.assumptions.append(self.meaning_of_fact(node.name, fact, subject))
        return fact

    def meaning_of_fact(self, name: str, fact: Bits, subject: Bits) -> Any:
        if name in ("ones", "most"):
            return subject & ~fact == 0 if name == "ones" else z3.ULE(subject, fact)
        real = as_real(subject)
        if name == "number":
            return z3.Implies(fact == 1, z3.Not(z3.fpIsNaN(real)))
        if name == "whole":
            return z3.Implies(fact == 1, z3.fpRoundToIntegral(z3.RTZ(), real) == real)
        bounded = [float_order(fact) <= float_order(x) if name == "low"
                   else float_order(x) <= float_order(fact)
                   for x in (subject, self.mode.flush(subject))]
        return z3.And(z3.Not(z3.fpIsNaN(as_real(fact))), z3.Or(z3.fpIsNaN(real), z3.And(bounded)))

    def value(self, node: Node) -> tuple[Bits, Any]:
        """Its bits, and whether they are undefined."""
        width, never = self.width(node), z3.BoolVal(False)
        if node.kind == "literal":
            return z3.BitVecVal(literal_bits(node.value, width), width), never
        if node.kind != "op":
            return self.fact(node) if node.kind == "fact" else z3.BitVec(node.name, width), never
        op = OPCODES[node.name]
        args, undefined = zip(*map(self.value, node.args))
        unsized = next((a.size() for a, t in zip(args, op.inputs) if not t.bit_size), 32)
        result = to_smt(op.results[0], args, unsized, self.mode, self.primitives)
        if op.undefined:
            undefined += (to_smt(op.undefined, args, unsized, self.mode, self.primitives) == 1,)
        return result, z3.Or(undefined)

    def refutation(self) -> Any:
        before, was_undefined = self.value(self.rule.search)
        after, is_undefined = self.value(self.rule.replace)
        conditions = [self.value(condition)[0] == 1 for condition in self.rule.conditions]
        same = before == after
        if OPCODES[self.rule.search.name].output.base == "float_":
            same = as_real(before) == as_real(after)
        return z3.And(*conditions, *self.assumptions, z3.Not(was_undefined),
                      z3.Or(is_undefined, z3.Not(same)))

    def cases(self) -> Iterator[list[tuple[Bits, Bits]]]:
        """Substitutions that cover all values, and make booleans and shift counts constant."""
        choices: dict[str, list[tuple[Bits, Bits]]] = {}
        for node in self.rule.nodes():
            counts = node.args[COUNTS_FROM[node.name]:] if node.name in COUNTS_FROM else []
            for arg in node.args:
                if arg.kind not in ("variable", "constant"):
                    continue
                value = self.value(arg)[0]
                if self.width(arg) == 1:
                    choices[arg.name] = [(value, z3.BitVecVal(i, 1)) for i in range(2)]
                elif any(arg is count for count in counts):
                    low = (self.width(node) - 1).bit_length()
                    choices[arg.name] = [
                        (value, z3.Concat(z3.Extract(31, low, value), z3.BitVecVal(i, low)))
                        for i in range(1 << low)]
        return map(list, itertools.product(*choices.values())) if choices else iter(())

    def holds_for_any_product(self, effort: int) -> bool:
        """Comparing two multipliers is hard; comparing their operands is easy."""
        if is_float_rule(self.rule):
            return False
        general = Claim(self.rule, self.widths, self.mode)
        general.primitives = INTEGER_PRIMITIVES | {
            "mul": lambda a, b: z3.Function(f"product{a.size()}", *[a.sort()] * 3)(a, b)}
        return bool(solve(general.refutation(), effort)[0] == z3.unsat)

    def decide(self, formula: Any, effort: int) -> Verdict:
        answer, model = solve(formula, effort // 4)
        if answer == z3.unknown and self.holds_for_any_product(effort // 4):
            answer = z3.unsat
        cases = list(self.cases()) if answer == z3.unknown else []
        if answer == z3.unknown and not 0 < len(cases) <= FEW_CASES:
            answer, model = solve(formula, effort)
        if answer == z3.unknown and len(cases) <= MOST_CASES:
            for case in cases:
                answer, model = solve(z3.substitute(formula, *case), effort)
                if answer != z3.unsat:
                    break
        if answer == z3.unsat:
            return Verdict(Outcome.PROVED)
        where = f"widths {list(self.widths.values())}, {self.mode.name}"
        if answer == z3.unknown:
            return Verdict(Outcome.UNDECIDED, where)
        values = [f"{d} = {model[d].as_long():#x}" for d in model if z3.is_bv_value(model[d])]
        return Verdict(Outcome.WRONG, f"{where}: {', '.join(sorted(values))}")


def prove(rule: Rule, effort: int = DEFAULT_EFFORT) -> Verdict:
    """Goes from narrow to wide, and drops a float mode at the first width that Z3 gives up on."""
    modes = [m for m in MODES if not (m.flushes and rule.unflushed)]
    varying = [width for width in rule.widths if len(width.allowed) > 1]
    choices = sorted(itertools.product(*(sorted(width.allowed) for width in varying)), key=sum)
    proved: list[Any] = []
    gaps = []
    for mode in modes if is_float_rule(rule) else modes[:1]:
        for choice in choices:
            claim = Claim(rule, dict(zip(varying, choice)), mode)
            formula = claim.refutation()
            if any(formula.eq(earlier) for earlier in proved):
                continue
            verdict = claim.decide(formula, effort)
            if verdict.outcome is Outcome.WRONG:
                return verdict
            if verdict.outcome is Outcome.UNDECIDED:
                gaps.append(verdict.detail)
                break
            proved.append(formula)
    if not gaps:
        return Verdict(Outcome.PROVED)
    return Verdict(Outcome.PARTLY if proved else Outcome.UNDECIDED, "; ".join(gaps))


def prove_all(rules: Sequence[Rule], effort: int = DEFAULT_EFFORT) -> int:
    """Prints what falls short of a full proof, then the counts. Returns the exit status."""
    counts: Counter[tuple[str, str]] = Counter()
    for rule in rules:
        if not rule.exact:
            counts["float", "inexact"] += 1
            continue
        verdict = prove(rule, effort)
        counts["float" if is_float_rule(rule) else "integer", verdict.outcome.value] += 1
        if verdict.outcome is not Outcome.PROVED:
            print(f"{verdict.outcome.value}: {rule} ({verdict.detail})", flush=True)
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{count:4} {kind} rules: {outcome}")
    return int(any(outcome == Outcome.WRONG.value for _, outcome in counts))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="prove only this many rules, chosen by --seed")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--match", default="", help="prove only rules that contain this text")
    parser.add_argument("--effort", type=int, default=DEFAULT_EFFORT, help="Z3 steps per claim")
    arguments = parser.parse_args()
    rules = [rule for rule in RULES if arguments.match in str(rule)]
    if arguments.sample:
        rules = random.Random(arguments.seed).sample(rules, min(arguments.sample, len(rules)))
    return prove_all(rules, arguments.effort)


if __name__ == "__main__":
    sys.exit(main())
