// An array whose stores all write constants to constant places holds one of a few known tables at
// any time: each run of stores in a block makes one, from the table before it. Stacked in one array
// that never changes, the tables become constant data when indexed arrays are lowered.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/opt.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

// A few selects beat a load.
constexpr uint64_t kMinScalars = 5;
constexpr uint64_t kMaxScalars = 1024;
constexpr size_t kMaxTables = 64;

using Contents = std::vector<std::optional<uint64_t>>;

// Arrays and matrices of one kind of scalar.
bool is_plain_array(const Type* type) {
  while (type->kind == TypeKind::array || type->kind == TypeKind::matrix) type = type->element;
  return type->is_vector_or_scalar();
}

// The place of a dereference's first scalar; nothing if an index is not constant.
std::optional<uint64_t> constant_place(const Deref& deref) {
  uint64_t place = 0;
  for (const Deref* link = &deref; link->deref_kind == DerefKind::array;
       link = link->parent_deref()) {
    const auto index = const_value(chase_movs({link->array_index()}));
    if (!index || *index >= link->parent_deref()->type->length) return std::nullopt;
    place += *index * link->type->scalars;
  }
  return place;
}

struct Run {
  Intrinsic* last_store;
  Contents contents;
};

struct Array {
  Variable* variable = nullptr;
  std::vector<Run> runs;
  std::vector<Intrinsic*> loads;
  std::vector<Intrinsic*> stores;
  bool run_is_open = false;
  bool is_indexed = false;
  bool is_constant = true;
};

bool record_store(Array& array, Intrinsic& store) {
  const auto place = constant_place(*store.src[0].def->as<Deref>());
  if (!place) return false;
  if (!array.run_is_open || array.runs.back().last_store->block != store.block) {
    if (array.runs.size() == kMaxTables) return false;
    array.runs.push_back({&store, Contents(array.variable->type->scalars)});
  }
  array.run_is_open = true;
  array.runs.back().last_store = &store;
  array.stores.push_back(&store);
  for (const unsigned c : set_bits(store.write_mask())) {
    const auto value = const_value(chase_movs({store.src[1].def, static_cast<uint8_t>(c)}));
    if (!value) return false;
    array.runs.back().contents[*place + c] = value;
  }
  return true;
}

void record_use(Array& array, Instr& user, const Deref& deref) {
  auto* intrinsic = user.as<Intrinsic>();
  if (intrinsic && intrinsic->op == IntrinsicOp::load_deref) {
    array.loads.push_back(intrinsic);
    array.run_is_open = false;
    array.is_indexed |= !constant_place(deref);
  } else if (intrinsic && intrinsic->op == IntrinsicOp::store_deref) {
    array.is_constant = record_store(array, *intrinsic);
  } else {
    array.is_constant =
        user.kind == InstrKind::deref && user.as<Deref>()->deref_kind == DerefKind::array;
  }
}

std::map<uint32_t, Array> find_arrays(Function& function) {
  std::map<uint32_t, Array> arrays;
  for (Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      for (const Src& src : instr.srcs()) {
        const auto* deref = src.def->as<Deref>();
        if (!deref || !has_any(deref->mode, VarMode::function_temp | VarMode::shader_temp))
          continue;
        Variable* variable = root_variable(*deref);
        if (!variable || variable->type->scalars < kMinScalars ||
            variable->type->scalars > kMaxScalars || !is_plain_array(variable->type) ||
            !variable->initializer.empty())
          continue;
        Array& array = arrays[variable->index];
        array.variable = variable;
        if (array.is_constant) record_use(array, instr, *deref);
      }
    }
  }
  return arrays;
}

// Whether `earlier` is in one branch of an if and `later` in the other.
bool are_exclusive(const Block& earlier, const Block& later) {
  const CfNode* node = &later;
  while (node->parent && node->parent->block_before()->index >= earlier.index) node = node->parent;
  return node->in_else && earlier.index < node->parent->as<If>()->else_list.first_block()->index;
}

// Fills in what each run inherits. Fails if that depends on the path taken.
bool complete_tables(Array& array) {
  std::vector<bool> written(array.variable->type->scalars);
  for (const Run& run : array.runs)
    for (size_t i = 0; i < written.size(); ++i) written[i] = written[i] || run.contents[i];

  for (size_t r = 0; r < array.runs.size(); ++r) {
    Contents& contents = array.runs[r].contents;
    const Block& block = *array.runs[r].last_store->block;
    bool inherits = false;
    for (size_t i = 0; i < written.size(); ++i) inherits |= written[i] && !contents[i];
    if (inherits && block.loop_depth) return false;
    for (size_t e = r; inherits && e-- > 0;) {
      const Run& earlier = array.runs[e];
      if (are_exclusive(*earlier.last_store->block, block)) continue;
      if (!earlier.last_store->block->dominates(block)) return false;
      for (size_t i = 0; i < contents.size(); ++i)
        if (!contents[i]) contents[i] = earlier.contents[i];
      break;
    }
  }
  return true;
}

bool tables_differ(const Array& array) {
  Contents seen(array.variable->type->scalars);
  for (const Run& run : array.runs) {
    for (size_t i = 0; i < seen.size(); ++i) {
      if (seen[i] && run.contents[i] && seen[i] != run.contents[i]) return true;
      if (run.contents[i]) seen[i] = run.contents[i];
    }
  }
  return false;
}

void fill(Builder& b, Deref* place, std::span<const std::optional<uint64_t>> contents) {
  const Type& type = *place->type;
  if (!type.is_vector_or_scalar()) {
    const uint64_t each = type.element->scalars;
    for (uint32_t i = 0; i < type.length; ++i)
      fill(b, b.deref_child(place, i), contents.subspan(i * each, each));
  } else if (std::ranges::any_of(contents, &std::optional<uint64_t>::has_value)) {
    std::array<uint64_t, kMaxComponents> values{};
    for (uint32_t i = 0; i < type.length; ++i) values[i] = contents[i].value_or(0);
    b.store_deref(place, b.imm({values.data(), type.length}, type.bit_size));
  }
}

Deref* with_root(Builder& b, const Deref& deref, Deref* root) {
  if (deref.deref_kind == DerefKind::var) return root;
  return b.deref_array(with_root(b, *deref.parent_deref(), root), deref.array_index());
}

void stack_tables(Function& function, const Array& array) {
  Shader& shader = *function.shader;
  const Type* stacked = array_type(shader.arena, array.variable->type, array.runs.size());
  Variable* tables =
      shader.add_variable(VarMode::function_temp, stacked, array.variable->name, &function);
  Variable* selector =
      shader.add_variable(VarMode::function_temp, scalar_type(BaseType::uint, 32), "", &function);

  Builder start(Cursor::start_of(*function.start_block()));
  start.store_var(selector, start.imm_int(0));
  for (uint32_t r = 0; r < array.runs.size(); ++r) {
    fill(start, start.deref_child(start.deref_var(tables), r), array.runs[r].contents);
    Builder b(*array.runs[r].last_store);
    b.store_var(selector, b.imm_int(r));
  }
  for (Intrinsic* store : array.stores) store->remove();
  for (Intrinsic* load : array.loads) {
    Builder b(*load);
    Def* index = b.load_var(selector);
    Deref* table = b.deref_array(b.deref_var(tables), index);
    load->src[0].set(with_root(b, *load->src[0].def->as<Deref>(), table));
  }
}

}  // namespace

bool stack_constant_arrays(Function& function) {
  if (function.shader->functions.size() > 1) return false;
  function.require(Metadata::dominance);
  bool progress = false;
  for (auto& [index, array] : find_arrays(function)) {
    if (!array.is_constant || !array.is_indexed || !tables_differ(array) || !complete_tables(array))
      continue;
    stack_tables(function, array);
    progress = true;
  }
  return progress;
}

}  // namespace caprock::nir
