// Generated from opcodes.py.
#include "compiler/nir/opcodes.h"

#include <algorithm>
#include <cassert>

<%
def alu_type(t):
    return f"{{BaseType::{t.base}, {t.bit_size}}}"

def flags(op):
    values = (op.commutative, op.associative, op.conversion, op.undefined is not None)
    return ", ".join(str(value).lower() for value in values)

def first_unsized(op):
    return next((i for i, t in enumerate(op.inputs) if not t.bit_size), -1)
%>\
namespace caprock::nir {

constinit const std::array<OpInfo, kNumOps> kOpInfos = {{
% for op in opcodes:
    {"${op.name}", ${len(op.inputs)}, ${op.output.components}, ${alu_type(op.output)}, ${flags(op)}, ${first_unsized(op)},
     {${", ".join(str(t.components) for t in op.inputs)}}, {{${", ".join(map(alu_type, op.inputs))}}}},
% endfor
}};

std::optional<Op> op_from_name(std::string_view name) {
  static constexpr std::array<Op, kNumOps> kByName = {
% for name in sorted(op.name for op in opcodes):
      Op::${name},
% endfor
  };
  const auto found =
      std::ranges::lower_bound(kByName, name, {}, [](Op op) { return op_info(op).name; });
  if (found == kByName.end() || op_info(*found).name != name) return std::nullopt;
  return *found;
}

Op conversion_op(AluType from, AluType to) {
  const auto is_integer = [](AluType t) { return t.base == BaseType::int_ || t.base == BaseType::uint; };
  if (is_integer(from) && is_integer(to)) to.base = from.base;
  if (from == to) return Op::mov;
  if (from.base == BaseType::bool_ && is_integer(to)) to.base = BaseType::int_;
% for op in opcodes:
% if op.conversion and "_" not in op.name:
  if (from.base == BaseType::${op.inputs[0].base} && to == AluType${alu_type(op.output)}) return Op::${op.name};
% endif
% endfor
  assert(false && "no such conversion");
  return Op::mov;
}

}  // namespace caprock::nir
