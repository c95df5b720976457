// Buffers, shared memory, push constants, device addresses, images and textures: from derefs to
// slots and byte offsets.

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/memory_access.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

using enum IntrinsicOp;

constexpr VarMode kDescriptorModes =
    VarMode::ubo | VarMode::ssbo | VarMode::uniform | VarMode::image;
constexpr VarMode kResourceModes =
    kDescriptorModes | VarMode::push_const | VarMode::shared | VarMode::global;
constexpr uint64_t kMaxSlots = 1 << 20;

struct Usage {
  bool as_resource = false;
  bool as_sampler = false;
  bool written = false;
};

uint64_t descriptors_in(const Type& type) {
  return type.kind == TypeKind::array ? type.length * descriptors_in(*type.element) : 1;
}

uint64_t explicit_size(const Type& type) {
  if (type.kind == TypeKind::struct_) {
    const auto last = std::ranges::max_element(type.fields, {}, &StructField::offset);
    return last == type.fields.end() ? 0 : last->offset + explicit_size(*last->type);
  }
  if (!type.element || !type.length) return type.bit_size / 8;
  return (type.length - 1) * uint64_t{type.stride ? type.stride : type.bit_size / 8U} +
         explicit_size(*type.element);
}

IntrinsicOp image_op_for(IntrinsicOp op) {
  switch (op) {
    case image_deref_load: return image_load;
    case image_deref_store: return image_store;
    case image_deref_atomic: return image_atomic;
    case image_deref_atomic_swap: return image_atomic_swap;
    case image_deref_size: return image_size;
    default: return image_samples;
  }
}

class ResourceLowering {
 public:
  ResourceLowering(Shader& shader, const PipelineLayout* layout)
      : shader_(shader), layout_(layout), usage_(shader.num_variables) {}

  bool run() {
    find_users();
    const bool dropped = std::erase_if(shader_.variables, [&](const Variable* variable) {
      const Usage usage = usage_[variable->index];
      const bool has_slot = variable->driver_location != Variable::kNoSlot ||
                            variable->sampler_location != Variable::kNoSlot;
      return has_any(variable->mode, kResourceModes) && !usage.as_resource && !usage.as_sampler &&
             !has_slot;
    });
    assign_slots();
    const bool zeroes_shared = place_shared_variables();
    for (Instr* user : users_) {
      if (Tex* tex = user->as<Tex>())
        lower(*tex);
      else
        lower(*user->as<Intrinsic>());
    }
    for (Deref* deref : unused_) remove_unused_derefs(deref);
    for (const auto& [variable, type] : sized_) variable->type = type;
    std::erase_if(shader_.variables,
                  [](const Variable* variable) { return variable->mode == VarMode::shared; });
    if (zeroes_shared) zero_shared_memory();
    return dropped || !users_.empty() || !unused_.empty();
  }

 private:
  Usage& usage_of(const Deref& deref) {
    const Variable* variable = root_variable(deref);
    if (!variable && deref.mode != VarMode::global)
      fail_unsupported("a pointer that does not lead back to a variable is not supported");
    return variable ? usage_[variable->index] : global_usage_;
  }

  void note(Instr& instr) {
    if (Tex* tex = instr.as<Tex>()) {
      for (const Src& src : tex->srcs()) {
        if (src.tex_src == TexSrc::texture_deref)
          usage_of(*src.def->as<Deref>()).as_resource = true;
        if (src.tex_src == TexSrc::sampler_deref) usage_of(*src.def->as<Deref>()).as_sampler = true;
      }
      if (tex->find_src(TexSrc::texture_deref)) users_.push_back(tex);
    } else if (Intrinsic* access = instr.as<Intrinsic>()) {
      const Deref* deref = access->num_srcs ? access->src[0].def->as<Deref>() : nullptr;
      if (!deref || !has_any(deref->mode, kResourceModes)) return;
      Usage& usage = usage_of(*deref);
      usage.as_resource = true;
      usage.written |= !access->info().can_eliminate;
      writes_memory_ |= usage.written && deref->mode != VarMode::shared;
      users_.push_back(access);
    } else if (Deref* deref = instr.as<Deref>(); deref && deref->is_unused()) {
      unused_.push_back(deref);
    }
  }

  void find_users() {
    users_.reserve(32);
    for (Function* function : shader_.functions)
      for (Block& block : function->blocks())
        for (Instr& instr : block.instrs) note(instr);
  }

  uint64_t descriptor_count(Variable& variable) {
    const Type& type = *variable.type;
    if (type.kind != TypeKind::array || type.length) return descriptors_in(type);
    const LayoutBinding* binding =
        layout_ ? layout_->find(variable.descriptor_set, variable.binding) : nullptr;
    const uint32_t count = binding ? std::max(binding->count, 1U) : kUnsizedDescriptorCount;
    sized_.emplace_back(&variable, array_type(shader_.arena, type.element, count));
    return descriptors_in(*sized_.back().second);
  }

  // In the order of sets and bindings. Variables of one binding share its slots.
  void assign_slots() {
    std::vector<Variable*> sorted;
    for (Variable* variable : shader_.variables)
      if (has_any(variable->mode, kDescriptorModes)) sorted.push_back(variable);
    const auto binding_of = [](const Variable* variable) {
      return std::tuple(variable->descriptor_set, variable->binding, variable->mode);
    };
    std::ranges::sort(sorted, {}, binding_of);

    std::array<uint64_t, 4> next_slots{};
    uint64_t next_sampler = 0;
    for (auto first = sorted.begin(); first != sorted.end();) {
      const auto last =
          std::ranges::upper_bound(first, sorted.end(), binding_of(*first), {}, binding_of);
      const VarMode mode = (*first)->mode;
      uint64_t& next = next_slots[std::countr_zero(static_cast<unsigned>(mode)) % 4];
      const uint64_t slot = next;
      const uint64_t sampler = next_sampler;
      const bool written =
          std::any_of(first, last, [&](const Variable* v) { return usage_[v->index].written; });
      for (; first != last; ++first) {
        Variable& variable = **first;
        Usage& usage = usage_[variable.index];
        usage.written = written;
        const uint64_t count = descriptor_count(variable);
        if (usage.as_resource) variable.driver_location = slot;
        if (usage.as_resource) next = std::max(next, slot + count);
        if (usage.as_sampler) variable.sampler_location = sampler;
        if (usage.as_sampler) next_sampler = std::max(next_sampler, sampler + count);
      }
      if (std::max(next, next_sampler) > kMaxSlots)
        fail_unsupported("more than {} descriptors of one kind are not supported", kMaxSlots);
    }
  }

  // Returns whether any is initialised, which in Vulkan means to zero.
  bool place_shared_variables() {
    bool initialized = false;
    for (Variable* variable : shader_.variables) {
      if (variable->mode != VarMode::shared) continue;
      variable->driver_location = align_up(shader_.info.shared_size, 16);
      const uint64_t end = variable->driver_location + bytes_.size(*variable->type);
      if (end > kMaxMemoryBytes)
        fail_unsupported("more than {} MiB of shared memory is not supported",
                         kMaxMemoryBytes >> 20);
      shader_.info.shared_size = align_up(end, 4);
      initialized |= !variable->initializer.empty();
    }
    return initialized;
  }

  void zero_shared_memory() {
    const auto [x, y, z] = shader_.info.workgroup_size;
    Builder b(Cursor::start_of(*shader_.entry->start_block()));
    Def* first = b.ishl_imm(b.intrinsic(load_local_invocation_index), 2);
    Loop* loop = b.push_loop();
    Phi* offset = b.phi(*loop->header(), 1, 32);
    b.break_if(b.uge(offset, b.imm_int(shader_.info.shared_size)));
    Intrinsic* store = b.intrinsic(store_shared, {b.imm_int(0), offset});
    store->set_write_mask(1);
    store->set_align_mul(4);
    offset->add_src(b.arena(), loop->block_before(), first);
    offset->add_src(b.arena(), loop->body.last_block(), b.iadd_imm(offset, 4 * x * y * z));
    b.pop_loop(loop);
    Intrinsic* wait = b.intrinsic(barrier);
    wait->set_execution_scope(Scope::workgroup);
    wait->set_memory_scope(Scope::workgroup);
    wait->set_memory_semantics(MemorySemantics::acquire | MemorySemantics::release);
    wait->set_memory_modes(VarMode::shared);
  }

  // Follows the path through its arrays of descriptors, and returns the steps after them.
  std::span<Deref* const> descriptor_index(Builder& b, ByteOffset& index) const {
    std::span<Deref* const> steps = path_.steps();
    for (; !steps.empty() && steps[0]->deref_kind == DerefKind::array; steps = steps.subspan(1))
      index.add_scaled(b, steps[0]->array_index(), descriptors_in(*steps[0]->type));
    return steps;
  }

  Access access_of(const Intrinsic& access, const Variable* variable,
                   bool has_variable_slot) const {
    Access flags = access.has(Index::access) ? access.access() : Access::none;
    if (!has_variable_slot) flags &= ~Access::non_uniform;
    if (!variable || variable->mode == VarMode::shared) return flags;
    flags |= variable->access;
    // Other bindings may hold the same memory, unless the variable promises otherwise.
    const bool promised = has_any(flags, Access::non_writeable | Access::restrict_);
    if (!usage_[variable->index].written && (promised || !writes_memory_) &&
        !has_any(flags, Access::volatile_ | Access::coherent))
      flags |= Access::can_reorder;
    return flags;
  }

  void lower(Intrinsic& access) {
    Builder b(access);
    Deref& deref = deref_source(access);
    path_.trace(deref);
    const Variable* variable = path_.root().var;
    std::span<Deref* const> steps = path_.steps();
    MemoryAddress address;
    ByteOffset slot;
    if (has_any(deref.mode, kDescriptorModes)) {
      slot.constant = variable->driver_location;
      steps = descriptor_index(b, slot);
      address.slot = slot.total(b);
    }
    address.access = access_of(access, variable, slot.variable);
    if (access.has(Index::image_dim)) {
      access.op = image_op_for(access.op);
      access.src[0].set(address.slot);
      access.set_access(address.access);
      return remove_unused_derefs(&deref);
    }

    if (deref.mode == VarMode::global) {
      address.offset.variable = path_.root().src[0].def;
      address.offset.align_mul = std::max(path_.root().align_mul, deref.type->bit_size / 8U);
    }
    const bool is_shared = deref.mode == VarMode::shared;
    add_offset_of_steps(b, steps, is_shared ? &bytes_ : nullptr, address.offset);
    if (access.op == deref_buffer_array_length) return lower_array_length(access, address);
    if (!is_shared) address.component_stride = deref.type->stride;
    if (is_shared) address.base = variable->driver_location;
    if (deref.mode == VarMode::push_const) address.size = explicit_size(*variable->type);
    replace_deref_access(access, space_of(deref.mode), address);
  }

  static MemorySpace space_of(VarMode mode) {
    switch (mode) {
      case VarMode::ubo: return {load_ubo};
      case VarMode::push_const: return {load_push_constant};
      case VarMode::ssbo: return {load_ssbo, store_ssbo, ssbo_atomic, ssbo_atomic_swap};
      case VarMode::shared: return {load_shared, store_shared, shared_atomic, shared_atomic_swap};
      case VarMode::global: return {load_global, store_global, global_atomic, global_atomic_swap};
      default: fail_unsupported("uniforms outside a block are not supported");
    }
  }

  static void lower_array_length(Intrinsic& length, const MemoryAddress& address) {
    Builder b(length);
    Intrinsic* size = b.intrinsic(get_ssbo_size, {address.slot});
    size->set_access(address.access & Access::non_uniform);
    Def* start = address.offset.total(b);
    Def* bytes = b.isub(b.umax(size, start), start);
    length.replace_uses(b.udiv(bytes, b.imm_int(deref_source(length).type->stride)));
    remove_access(length);
  }

  // Returns the constant part of the slot.
  uint32_t lower_handle(Tex& tex, TexSrc handle, TexSrc offset, uint32_t Variable::*first_slot) {
    Def* source = tex.find_src(handle);
    if (!source) return 0;
    Builder b(tex);
    path_.trace(*source->as<Deref>());
    ByteOffset slot{.constant = path_.root().var->*first_slot};
    descriptor_index(b, slot);
    tex.set_src(b.arena(), handle, nullptr);
    tex.set_src(b.arena(), offset, slot.variable);
    remove_unused_derefs(source->as<Deref>());
    return slot.constant;
  }

  void lower(Tex& tex) {
    tex.texture_index = lower_handle(tex, TexSrc::texture_deref, TexSrc::texture_offset,
                                     &Variable::driver_location);
    tex.sampler_index = lower_handle(tex, TexSrc::sampler_deref, TexSrc::sampler_offset,
                                     &Variable::sampler_location);
    tex.non_uniform &= tex.find_src(TexSrc::texture_offset) || tex.find_src(TexSrc::sampler_offset);
  }

  Shader& shader_;
  const PipelineLayout* layout_;
  std::vector<Usage> usage_;  // By variable.
  Usage global_usage_;
  bool writes_memory_ = false;
  std::vector<Instr*> users_;
  std::vector<Deref*> unused_;
  std::vector<std::pair<Variable*, const Type*>> sized_;
  Layout bytes_{Layout::Unit::bytes};
  DerefPath path_;
};

}  // namespace

bool lower_resources(Shader& shader, const PipelineLayout* layout) {
  return ResourceLowering(shader, layout).run();
}

}  // namespace caprock::nir
