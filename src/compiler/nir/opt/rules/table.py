"""Every rule, in order of precedence."""

from compiler.nir.opt.rules import compare, conversion, floats, integer, late, lowering

RULES = [*integer.RULES, *compare.RULES, *floats.RULES, *conversion.RULES, *late.RULES,
         *lowering.RULES]
