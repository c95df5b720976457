// An array whose stores all write constants to constant places holds one of a few known tables at
// any time: each run of stores in a block makes one, from the table before it.

#include <algorithm>
#include <cstring>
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
constexpr uint64_t kMaxScalars = 1 << 16;
constexpr size_t kMaxTables = 64;

using Contents = std::vector<std::optional<uint64_t>>;

// Arrays and matrices of one kind of scalar.
const Type* leaf_type(const Type* type) {
  while (type->kind == TypeKind::array || type->kind == TypeKind::matrix) type = type->element;
  return type->is_vector_or_scalar() && type->bit_size >= 8 ? type : nullptr;
}

// The place of a dereference's first scalar; nothing if an index is not constant.
std::optional<uint64_t> constant_place(const Deref& deref) {
  uint64_t place = 0;
  for (const Deref* link = &deref; link->deref_kind == DerefKind::array; link = link->parent_deref()) {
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
    array.is_constant = user.kind == InstrKind::deref && user.as<Deref>()->deref_kind == DerefKind::array;
  }
}

std::map<uint32_t, Array> find_arrays(Function& function) {
  std::map<uint32_t, Array> arrays;
  for (Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      for (const Src& src : instr.srcs()) {
        const auto* deref = src.def->as<Deref>();
        if (!deref || !has_any(deref->mode, VarMode::function_temp | VarMode::shader_temp)) continue;
        Variable* variable = root_variable(*deref);
        if (!variable || variable->type->scalars < kMinScalars ||
            variable->type->scalars > kMaxScalars || !leaf_type(variable->type))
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

class TableWriter {
 public:
  explicit TableWriter(Function& function) : function_(function) {}

  void rewrite(Array& array) {
    const Variable& variable = *array.variable;
    const unsigned bytes = leaf_type(variable.type)->bit_size / 8;
    const size_t size = variable.type->scalars * bytes;
    std::vector<uint32_t> starts;
    if (!variable.initializer.empty() || array.runs.empty()) starts.push_back(add(variable, {}));
    for (const Run& run : array.runs) starts.push_back(add(variable, run.contents));
    const auto [low, high] = std::ranges::minmax(starts);

    Variable* selector = nullptr;
    if (low != high) {
      selector = function_.shader->add_variable(VarMode::function_temp,
                                                scalar_type(BaseType::uint, 32), "table", &function_);
      Builder b(Cursor::start_of(*function_.start_block()));
      b.store_var(selector, b.imm_int(starts[0] - low));
      for (size_t r = 0; r < array.runs.size(); ++r) {
        b = Builder(*array.runs[r].last_store);
        b.store_var(selector, b.imm_int(starts[starts.size() - array.runs.size() + r] - low));
      }
    }
    for (Intrinsic* store : array.stores) store->remove();
    for (Intrinsic* load : array.loads) rewrite_load(*load, selector, low, high + size - low);
  }

 private:
  // Returns where the table starts. Equal tables are kept once.
  uint32_t add(const Variable& variable, const Contents& contents) {
    const unsigned bytes = leaf_type(variable.type)->bit_size / 8;
    std::vector<uint8_t> table(variable.type->scalars * bytes);
    for (size_t i = 0; i < variable.type->scalars; ++i) {
      uint64_t value = variable.initializer.empty() ? 0 : variable.initializer[i];
      if (i < contents.size()) value = contents[i].value_or(value);
      std::memcpy(&table[i * bytes], &value, bytes);
    }
    std::vector<uint8_t>& data = function_.shader->constant_data;
    const auto [place, is_new] = starts_.try_emplace(table, align_up(data.size(), 16));
    if (is_new) {
      data.resize(place->second);
      data.insert(data.end(), table.begin(), table.end());
      data.resize(align_up(data.size(), 4));
    }
    return place->second;
  }

  static void rewrite_load(Intrinsic& load, Variable* selector, uint32_t base, uint32_t range) {
    Builder b(load);
    const uint32_t bytes = load.bit_size / 8;
    uint32_t strides = 16;
    Def* offset = selector ? b.load_var(selector) : b.imm_int(0);
    for (const Deref* link = load.src[0].def->as<Deref>(); link->deref_kind == DerefKind::array;
         link = link->parent_deref()) {
      const uint32_t stride = link->type->scalars * bytes;
      offset = b.iadd(offset, b.imul_imm(b.u2u32(link->array_index()), stride));
      strides |= stride;
    }
    Intrinsic* read =
        b.intrinsic(IntrinsicOp::load_constant, {offset}, load.num_components, load.bit_size);
    read->set_base(base);
    read->set_range(range);
    read->set_align_mul(strides & -strides);
    load.replace_with(read);
  }

  Function& function_;
  std::map<std::vector<uint8_t>, uint32_t> starts_;
};

}  // namespace

bool move_arrays_to_constant_data(Function& function) {
  if (function.shader->functions.size() > 1) return false;
  function.require(Metadata::dominance);
  TableWriter writer(function);
  bool progress = false;
  for (auto& [index, array] : find_arrays(function)) {
    if (!array.is_constant || !array.is_indexed || !complete_tables(array)) continue;
    writer.rewrite(array);
    progress = true;
  }
  return progress;
}

}  // namespace caprock::nir
