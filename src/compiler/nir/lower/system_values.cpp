// Compute system values that follow from the workgroup's id and the invocation's place in it.

#include <array>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"

namespace caprock::nir {
namespace {

using enum IntrinsicOp;

Def* workgroup_size(Builder& b) {
  const auto [x, y, z] = b.shader().info.workgroup_size;
  const uint64_t size[] = {x, y, z};
  return b.imm(size, 32);
}

// An axis of one invocation is always 0.
Def* local_id(Builder& b) {
  Def* id = b.intrinsic(load_local_invocation_id);
  std::array<Scalar, 3> axes;
  for (uint8_t i = 0; i < 3; ++i)
    axes[i] = b.shader().info.workgroup_size[i] == 1 ? Scalar{b.imm_int(0)} : Scalar{id, i};
  return b.vec(axes);
}

Def* local_index(Builder& b) {
  Def* id = local_id(b);
  Def* index = b.channel(id, 2);
  for (const unsigned axis : {1, 0}) {
    index = b.imul_imm(index, b.shader().info.workgroup_size[axis]);
    index = b.iadd(index, b.channel(id, axis));
  }
  return index;
}

Def* derive(Builder& b, IntrinsicOp op) {
  switch (op) {
    case load_workgroup_size: return workgroup_size(b);
    case load_local_invocation_id: return local_id(b);
    case load_local_invocation_index: return local_index(b);
    case load_global_invocation_id:
      return b.alu(Op::iadd, {b.alu(Op::imul, {b.intrinsic(load_workgroup_id), workgroup_size(b)}),
                              local_id(b)});
    default: return nullptr;
  }
}

}  // namespace

bool lower_system_values(Shader& shader) {
  if (shader.info.stage != Stage::compute) return false;
  return rewrite_each<Intrinsic>(shader, [](Intrinsic& load) {
    if (load.num_srcs) return false;
    Builder b(load);
    Def* value = derive(b, load.op);
    if (value) load.replace_with(value);
    return value != nullptr;
  });
}

}  // namespace caprock::nir
