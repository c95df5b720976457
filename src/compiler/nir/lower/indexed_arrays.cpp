// Temporaries and inputs that are indexed by a value. Inputs and small arrays become selects, an
// array that only holds constants becomes constant data, and the rest goes to scratch memory.

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/memory_access.h"
#include "compiler/nir/lower/vector_index.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

// Past this many scalars, one load beats selecting among constants.
constexpr uint64_t kMaxSelectedConstants = 8;

// Indexing a vector's components is left to the passes that read the vector.
bool has_variable_index(const Deref& step) {
  return step.deref_kind == DerefKind::array && !const_value(step.array_index()) &&
         !step.parent_deref()->type->is_vector_or_scalar();
}

// How many scalars the deref may stand for, or 0 if it stands for one place.
uint64_t scalars_in_reach(const Deref& deref) {
  uint64_t places = 1;
  bool is_indexed = false;
  for (const Deref* step = &deref; step; step = step->parent_deref()) {
    if (!has_variable_index(*step)) continue;
    places *= step->parent_deref()->type->length;
    is_indexed = true;
  }
  return is_indexed ? std::max<uint64_t>(places * deref.type->scalars, 1) : 0;
}

class SelectExpander {
 public:
  explicit SelectExpander(Intrinsic& access) : access_(access), b_(access) {}

  void expand(DerefPath& path) {
    path.trace(deref_source(access_));
    if (Def* value = follow(&path.root(), path.steps(), nullptr)) access_.replace_uses(value);
    remove_access(access_);
  }

 private:
  // `chosen` is whether the indices so far lead to `place`; only stores need it.
  Def* follow(Deref* place, std::span<Deref* const> steps, Def* chosen) {
    if (steps.empty()) return access_leaf(place, chosen);
    const Deref& step = *steps[0];
    if (step.deref_kind == DerefKind::struct_)
      return follow(b_.deref_struct(place, step.field), steps.subspan(1), chosen);
    Def* index = step.array_index();
    if (!has_variable_index(step))
      return follow(b_.deref_array(place, index), steps.subspan(1), chosen);

    std::vector<Def*> values;
    for (uint32_t i = 0; i < place->type->length; ++i) {
      Def* here = access_.has_def() ? nullptr : b_.ieq_imm(index, i);
      if (here && chosen) here = b_.iand(chosen, here);
      values.push_back(follow(b_.deref_child(place, i), steps.subspan(1), here));
    }
    if (!access_.has_def()) return nullptr;
    return values.empty() ? b_.undef(access_.num_components, access_.bit_size)
                          : select_by_index(b_, values, index);
  }

  Def* access_leaf(Deref* place, Def* chosen) {
    if (access_.op == IntrinsicOp::store_deref) {
      Def* value = b_.bcsel(chosen, access_.src[1].def, b_.load_deref(place));
      b_.store_deref(place, value, access_.write_mask());
      return nullptr;
    }
    Def* const srcs[] = {place, access_.num_srcs > 1 ? access_.src[1].def : nullptr};
    Intrinsic* read = b_.intrinsic(access_.op, std::span(srcs, access_.num_srcs),
                                   access_.num_components, access_.bit_size);
    read->const_index = access_.const_index;
    return read;
  }

  Intrinsic& access_;
  Builder b_;
};

struct Array {
  Variable* variable = nullptr;
  std::vector<Intrinsic*> accesses;
  uint64_t widest_reach = 0;
  uint32_t indexed_line = 0;
};

class ArrayLowering {
 public:
  ArrayLowering(Shader& shader, const CompilerOptions& options, CompileContext& context)
      : shader_(shader), options_(options), context_(context) {}

  bool run() {
    bool progress = false;
    for (Array& array : find_arrays()) {
      if (!array.variable) continue;
      const bool is_input = array.variable->mode == VarMode::shader_in;
      if (lower_if_constant(array))
        progress = true;
      else if (is_input || (array.widest_reach <= options_.max_select_array_scalars &&
                            bytes_.size(*array.variable->type) <= kMaxMemoryBytes))
        progress |= lower_to_selects(array);
      else
        progress |= lower_to_scratch(array);
    }
    progress |= lower_vars_to_ssa(shader_);
    // What remains is too much to keep in registers.
    if (has_temporary_variables(shader_)) {
      for (Array& array : find_arrays())
        if (array.variable && array.variable->mode != VarMode::shader_in)
          progress |= lower_to_scratch(array);
      progress |= lower_vars_to_ssa(shader_);
    }
    return progress;
  }

  bool lower_constants() {
    bool progress = false;
    for (const Array& array : find_arrays()) progress |= array.variable && lower_if_constant(array);
    if (progress) lower_vars_to_ssa(shader_);
    return progress;
  }

 private:
  bool lower_if_constant(const Array& array) {
    const uint64_t selected =
        std::min<uint64_t>(kMaxSelectedConstants, options_.max_select_array_scalars);
    return array.variable->mode != VarMode::shader_in && array.widest_reach > selected &&
           lower_to_constant_data(array);
  }

  std::vector<Array> find_arrays() {
    std::vector<Array> arrays;
    rewrite_each<Intrinsic>(shader_, [&](Intrinsic& access) {
      const Deref* deref = access.num_srcs ? access.src[0].def->as<Deref>() : nullptr;
      if (!deref || !has_any(deref->mode, kTemporaryModes | VarMode::shader_in)) return false;
      const uint64_t reach = scalars_in_reach(*deref);
      if (deref->mode == VarMode::shader_in && reach == 0) return false;
      Variable* variable = root_variable(*deref);
      if (!variable || access.has(Index::atomic_op) || access.op == IntrinsicOp::copy_deref)
        fail_unsupported("this {} of a temporary cannot be lowered", access.info().name);
      arrays.resize(shader_.num_variables);
      Array& array = arrays[variable->index];
      array.variable = variable;
      array.accesses.push_back(&access);
      if (reach > array.widest_reach) array.indexed_line = access.line;
      array.widest_reach = std::max(array.widest_reach, reach);
      return false;
    });
    return arrays;
  }

  bool lower_to_selects(const Array& array) {
    for (Intrinsic* access : array.accesses)
      if (scalars_in_reach(deref_source(*access))) SelectExpander(*access).expand(path_);
    return array.widest_reach != 0;
  }

  ByteOffset offset_of(Intrinsic& access) {
    Builder b(access);
    ByteOffset offset;
    path_.trace(deref_source(access));
    add_offset_of_steps(b, path_.steps(), &bytes_, offset);
    return offset;
  }

  void move_to_memory(Intrinsic& access, const MemorySpace& space, uint32_t base, uint32_t size) {
    replace_deref_access(access, space, {.offset = offset_of(access), .base = base, .size = size});
  }

  // Notes a store's bytes, unless they are not constant or contradict an earlier store's.
  bool record_store(Intrinsic& store, std::string& table, std::vector<bool>& written) {
    for (const Deref* step = &deref_source(store); step; step = step->parent_deref())
      if (step->deref_kind == DerefKind::array && !const_value(step->array_index())) return false;
    const uint64_t start = offset_of(store).constant;
    Def* value = store.src[1].def;
    const unsigned size = value->bit_size == 1 ? 4 : value->bit_size / 8;
    for (const unsigned i : set_bits(store.write_mask())) {
      const auto bits = const_value(chase_movs({value, static_cast<uint8_t>(i)}));
      const uint64_t at = start + i * size;
      if (!bits || at >= table.size()) return false;
      if (written[at] && std::memcmp(&table[at], &*bits, size) != 0) return false;
      std::memcpy(&table[at], &*bits, size);
      written[at] = true;
    }
    return true;
  }

  // Reading an element before it is written is undefined, so where the stores stand is no matter.
  bool lower_to_constant_data(const Array& array) {
    const uint64_t size = bytes_.size(*array.variable->type);
    if (shader_.constant_data.size() + size > kMaxMemoryBytes) return false;
    std::string table(size, '\0');
    std::vector<bool> written(size);
    for (Intrinsic* access : array.accesses)
      if (!access->has_def() && !record_store(*access, table, written)) return false;

    std::vector<uint8_t>& data = shader_.constant_data;
    const auto [entry, is_new] = tables_.try_emplace(table, align_up(data.size(), 16));
    if (is_new) {
      data.resize(entry->second);
      data.insert(data.end(), table.begin(), table.end());
      data.resize(align_up(data.size(), 16));
    }
    for (Intrinsic* access : array.accesses) {
      if (access->has_def())
        move_to_memory(*access, {IntrinsicOp::load_constant}, entry->second, size);
      else
        remove_access(*access);
    }
    remark(array, fmt::format("is a table of constants ({} bytes)", size));
    return true;
  }

  bool lower_to_scratch(const Array& array) {
    const uint64_t size = bytes_.size(*array.variable->type);
    const uint32_t base = align_up(shader_.info.scratch_size, 16);
    if (base + size > kMaxMemoryBytes)
      fail_unsupported("indexed arrays need more than the supported {} MiB for each invocation",
                       kMaxMemoryBytes >> 20);
    shader_.info.scratch_size = align_up(base + size, 4);
    for (Intrinsic* access : array.accesses)
      move_to_memory(*access, {IntrinsicOp::load_scratch, IntrinsicOp::store_scratch}, base, size);
    remark(array, fmt::format("goes to scratch memory ({} bytes): an index that is not constant "
                              "reaches {} scalars, and this target selects among at most {}",
                              size, array.widest_reach, options_.max_select_array_scalars));
    return true;
  }

  void remark(const Array& array, const std::string& what) {
    if (!context_.options.remarks) return;
    const std::string_view name = array.variable->name;
    context_.remarks.push_back({array.indexed_line, name.empty()
                                                        ? "an unnamed variable " + what
                                                        : fmt::format("'{}' {}", name, what)});
  }

  Shader& shader_;
  const CompilerOptions& options_;
  CompileContext& context_;
  Layout bytes_{Layout::Unit::bytes};
  DerefPath path_;
  std::map<std::string, uint32_t> tables_;
};

}  // namespace

bool lower_constant_arrays(Shader& shader, const CompilerOptions& options,
                           CompileContext& context) {
  return ArrayLowering(shader, options, context).lower_constants();
}

bool lower_indexed_arrays(Shader& shader, const CompilerOptions& options, CompileContext& context) {
  const auto is_input_array = [](const Variable* variable) {
    return variable->mode == VarMode::shader_in && !variable->type->is_vector_or_scalar();
  };
  if (!has_temporary_variables(shader) && std::ranges::none_of(shader.variables, is_input_array))
    return false;
  return ArrayLowering(shader, options, context).run();
}

}  // namespace caprock::nir
