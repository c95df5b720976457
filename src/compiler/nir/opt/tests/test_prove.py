"""The prover accepts a sample of the real rules and refuses planted wrong ones."""

import random

import pytest

from compiler.nir.opt.proof.prove import Outcome, prove, prove_all
from compiler.nir.opt.rules.language import Rule
from compiler.nir.opt.rules.table import RULES

QUICK = 300_000


def test_a_seeded_sample_has_no_wrong_rule():
    verdicts = [prove(rule, QUICK).outcome
                for rule in random.Random(7).sample([r for r in RULES if r.exact], 30)]
    assert Outcome.WRONG not in verdicts
    assert verdicts.count(Outcome.PROVED) >= 20


@pytest.mark.parametrize("search, replace, where", [
    ("(a << J) << K", "a << (J + K)", ""),           # The sum of the counts wraps.
    ("idiv(a, K)", "ishr(a, find_lsb(K))", "bit_count(K) == 1"),  # Rounds the wrong way.
    ("a & 0xffffffff", "a", ""),                     # Wrong at 64 bits only.
    ("a * 0", "udiv(0, a)", ""),                     # Makes a defined result undefined.
    ("~flt(a, b)", "fge(a, b)", ""),                 # NaN.
    ("fadd(a, 0.0)", "a", ""),                       # The sign of zero.
    ("fmul(a, 1.0)", "a", ""),                       # Denormals that must be flushed.
    ("flt(0.0, a)", "True", "fge(low(a), 0.0) and number(a)"),  # Zero itself.
])
def test_a_planted_wrong_rule_is_refuted(search, replace, where):
    assert prove(Rule(search, replace, where)).outcome is Outcome.WRONG


def test_a_wrong_rule_fails_the_run():
    assert prove_all([Rule("a + 0", "a")]) == 0
    assert prove_all([Rule("a + 0", "a"), Rule("a + 1", "a")]) == 1


@pytest.mark.parametrize("search, replace",
                         [("a + b", "c"), ("fadd(a@8, b)", "a"), ("ine(a)", "a")])
def test_a_malformed_rule_is_refused(search, replace):
    with pytest.raises(ValueError):
        Rule(search, replace)
