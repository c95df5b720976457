// Inputs and outputs, from derefs with constant indices to slots of four 32-bit components.

#include <algorithm>
#include <array>

#include "compiler/nir/lower/layout.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/vector_index.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

// A vector of an input or output.
struct Place {
  const Variable* variable;
  const Type* vector;
  uint64_t first;            // 4 * slot + component
  Def* component = nullptr;  // The index of the one component that is meant, if any.
  bool in_bounds = true;
};

struct PendingOutput {
  std::array<Scalar, 4> components{};
  BaseType type = BaseType::float_;
  uint32_t line = 0;
};

class IoLowering {
 public:
  explicit IoLowering(Stage stage) : stage_(stage) {}

  bool lower_block(Block& block) {
    bool progress = false;
    for (Instr& instr : block.instrs) {
      Intrinsic* access = instr.as<Intrinsic>();
      const Deref* deref = access && access->num_srcs ? access->src[0].def->as<Deref>() : nullptr;
      if (!deref || !has_any(deref->mode, VarMode::shader_in | VarMode::shader_out)) continue;
      const Place place = place_of(deref_source(*access));
      if (deref->mode == VarMode::shader_in && access->has_def())
        access->replace_uses(load(*access, place));
      else if (access->op == IntrinsicOp::store_deref && !place.component)
        note_store(*access, place);
      else
        fail_unsupported("lower_io needs outputs to be written whole, through temporaries");
      remove_access(*access);
      progress = true;
    }
    Builder b(Cursor::before_jump(block));
    for (const unsigned slot : set_bits(std::exchange(pending_slots_, 0))) store(b, slot);
    return progress;
  }

 private:
  Place place_of(Deref& deref) {
    path_.trace(deref);
    const Variable* variable = path_.root().var;
    if (!variable) fail_unsupported("a cast of an input or output is not supported");
    Place place{variable, deref.type, variable->location * uint64_t{4} + variable->component};
    for (const Deref* step : path_.steps()) {
      const Type& type = *step->parent_deref()->type;
      if (step->deref_kind == DerefKind::struct_) {
        place.first += 4 * slots_.field_offset(type, step->field);
      } else if (type.is_vector_or_scalar()) {
        place.vector = &type;
        place.component = step->array_index();
      } else if (const auto index =
                     step->num_srcs > 1 ? const_value(step->array_index()) : std::nullopt) {
        place.first += *index * (variable->compact ? 1 : 4 * slots_.stride(type));
        place.in_bounds &= *index < type.length;
      } else {
        fail_unsupported("lower_io needs constant indices; run lower_indexed_arrays first");
      }
    }
    return place;
  }

  static Def* barycentric(Builder& b, const Intrinsic& access, const Variable& variable) {
    using enum IntrinsicOp;
    Intrinsic* weights = nullptr;
    if (access.op == interp_deref_at_sample)
      weights = b.intrinsic(load_barycentric_at_sample, {access.src[1].def});
    else if (access.op == interp_deref_at_offset)
      weights = b.intrinsic(load_barycentric_at_offset, {access.src[1].def});
    else if (access.op == load_deref && variable.sample)
      weights = b.intrinsic(load_barycentric_sample);
    else if (access.op == interp_deref_at_centroid || variable.centroid)
      weights = b.intrinsic(load_barycentric_centroid);
    else
      weights = b.intrinsic(load_barycentric_pixel);
    weights->set_interp_mode(variable.interpolation);
    return weights;
  }

  Def* load_words(Builder& b, const Intrinsic& access, const Place& place, uint64_t first,
                  unsigned count) {
    const Type& type = *place.vector;
    const unsigned bit_size = std::min<unsigned>(type.bit_size, 32);
    Def* no_offset = b.imm_int(0);
    Intrinsic* load = nullptr;
    if (stage_ == Stage::fragment && place.variable->interpolation != InterpMode::flat &&
        type.base == BaseType::float_ && type.bit_size != 64) {
      load = b.intrinsic(IntrinsicOp::load_interpolated_input,
                         {barycentric(b, access, *place.variable), no_offset}, count, bit_size);
    } else {
      load = b.intrinsic(IntrinsicOp::load_input, {no_offset}, count, bit_size);
      load->set_value_type(type.bit_size == 64 ? BaseType::uint : type.base);
    }
    load->set_base(first / 4);
    load->set_component(first % 4);
    return load;
  }

  Def* load(Intrinsic& access, Place place) {
    Builder b(access);
    if (!place.in_bounds) return b.undef(access.num_components, access.bit_size);
    const Type& type = *place.vector;
    const unsigned words = type.bit_size == 64 ? 2 : 1;
    const auto component = place.component ? const_value(place.component) : std::nullopt;
    unsigned count = type.length * words;
    if (component && *component < type.length) {
      place.first += *component * words;
      place.component = nullptr;
      count = words;
    }
    if (words == 1 && place.first % 4 + count > 4)
      fail_bad_input("'{}' does not fit its location", place.variable->name);

    Def* value = nullptr;
    if (words == 1) {
      value = load_words(b, access, place, place.first, count);
    } else {
      std::array<Def*, kMaxComponents> parts;
      for (unsigned i = 0; i < count / 2; ++i)
        parts[i] =
            bitcast_vector(b, load_words(b, access, place, (place.first & ~1) + 2 * i, 2), 64);
      value = b.vec({parts.data(), count / 2});
    }
    return place.component ? extract_component(b, value, place.component) : value;
  }

  void note_store(Intrinsic& store, const Place& place) {
    Builder b(store);
    Def* value = store.src[1].def;
    for (const unsigned i : set_bits(place.in_bounds ? store.write_mask() : 0)) {
      const Scalar component = chase_movs({value, static_cast<uint8_t>(i)});
      if (component.def->kind == InstrKind::undef) continue;
      if (value->bit_size != 64) {
        note_word(place.first + i, component, place.vector->base, store.line);
        continue;
      }
      Def* words = bitcast_vector(b, b.channel(component), 32);
      for (uint8_t word = 0; word < 2; ++word)
        note_word(place.first + 2 * i + word, {words, word}, BaseType::uint, store.line);
    }
  }

  void note_word(uint64_t word, Scalar value, BaseType type, uint32_t line) {
    const uint64_t slot = word / 4;
    if (slot >= pending_.size()) fail_unsupported("output slot {} is not supported", slot);
    PendingOutput& output = pending_[slot];
    if (!(pending_slots_ >> slot & 1)) output = {.type = type, .line = line};
    pending_slots_ |= uint64_t{1} << slot;
    output.components[word % 4] = value;
  }

  void store(Builder& b, unsigned slot) {
    PendingOutput& output = pending_[slot];
    uint32_t mask = 0;
    for (unsigned i = 0; i < 4; ++i) mask |= (output.components[i].def != nullptr) << i;
    const unsigned first = std::countr_zero(mask);
    const std::span<Scalar> used =
        std::span(output.components).first(std::bit_width(mask)).subspan(first);
    for (Scalar& component : used)
      if (!component.def) component = {b.undef(1, used[0].def->bit_size)};
    b.line = output.line;
    Intrinsic* store = b.intrinsic(IntrinsicOp::store_output, {b.vec(used), b.imm_int(0)});
    store->set_base(slot);
    store->set_component(first);
    store->set_write_mask(mask >> first);
    store->set_value_type(output.type);
  }

  Stage stage_;
  Layout slots_{Layout::Unit::io_slots};
  DerefPath path_;
  std::array<PendingOutput, kMaxVaryingSlots> pending_;
  uint64_t pending_slots_ = 0;
};

}  // namespace

bool lower_io(Shader& shader) {
  if (shader.info.stage == Stage::compute) return false;
  IoLowering lowering(shader.info.stage);
  bool progress = false;
  for (Function* function : shader.functions)
    for (Block& block : function->blocks()) progress |= lowering.lower_block(block);
  return progress;
}

}  // namespace caprock::nir
