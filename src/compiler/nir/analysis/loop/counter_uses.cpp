#include "compiler/nir/analysis/loop/counter_uses.h"

#include <algorithm>

#include "util/bits.h"

namespace caprock::nir::loops {
namespace {

// Larger arrays go to memory whatever their indices are.
constexpr uint64_t kMaxRegisterScalars = 256;
constexpr unsigned kMaxDistance = 4;  // In instructions from the counter.
constexpr size_t kMaxFollowed = 64;

bool would_be_registers(const Deref& deref) {
  constexpr VarMode kModes =
      VarMode::function_temp | VarMode::shader_temp | VarMode::shader_in | VarMode::shader_out;
  const Variable* variable = root_variable(deref);
  return variable && has_any(deref.mode, kModes) && variable->type->scalars <= kMaxRegisterScalars;
}

void add_access(Deref& deref, const LoopValues& values, LoopInfo& info) {
  const std::optional<Linear> index = values.linear({deref.array_index()});
  const bool in_registers = would_be_registers(deref);
  // An index that has an unknown part stays unknown in each copy.
  if (in_registers && !(index && index->base.def)) info.force_unroll = true;

  const int64_t length = deref.parent_deref()->type->length;
  if (!index || index->base.def || !index->stride) return;
  const int64_t start = sign_extend(index->offset, deref.array_index()->bit_size);
  const int64_t stride = sign_extend(index->stride, deref.array_index()->bit_size);
  if (start < 0 || start >= length || stride < -length || stride > length) return;
  const int64_t in_bounds = (stride > 0 ? (length - 1 - start) / stride : start / -stride) + 1;
  info.indexed_accesses.push_back({&deref, stride, static_cast<uint32_t>(in_bounds), in_registers});
}

// Whether a use starts or limits a loop inside `loop`.
bool counts_nested_loop(const Instr& user, const Loop& loop) {
  if (user.block->loop_depth <= loop.header()->loop_depth) return false;
  const Alu* alu = user.as<Alu>();
  if (!alu) return user.kind == InstrKind::phi && !user.block->prev;
  return alu->bit_size == 1 && std::ranges::any_of(alu->srcs(), [&](const Src& src) {
           return src.def->kind == InstrKind::phi && src.def->parent().block == user.block;
         });
}

}  // namespace

void find_counter_uses(const LoopValues& values, LoopInfo& info) {
  struct Followed {
    Def* def;
    unsigned distance;
  };
  std::vector<Followed> followed;
  const auto follow = [&followed](Def* def, unsigned distance) {
    if (distance <= kMaxDistance && followed.size() < kMaxFollowed &&
        std::ranges::find(followed, def, &Followed::def) == followed.end())
      followed.push_back({def, distance});
  };
  for (const InductionVariable& counter : info.induction_vars)
    if (const_value(counter.init) && const_value(counter.step)) follow(counter.value.def, 0);

  for (size_t i = 0; i < followed.size(); ++i) {
    const auto [def, distance] = followed[i];
    for (const Src& use : def->uses()) {
      Instr* user = use.parent_instr();
      if (!user || !values.contains(*user->block)) continue;
      if (counts_nested_loop(*user, values.loop())) info.counts_nested_loop = true;
      if (user->kind == InstrKind::alu && user->bit_size > 1) follow(user, distance + 1);
      Deref* deref = user->as<Deref>();
      if (deref && deref->deref_kind == DerefKind::array) add_access(*deref, values, info);
    }
  }
}

}  // namespace caprock::nir::loops
