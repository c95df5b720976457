// NIR to steps.

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "compiler/nir/clone.h"
#include "compiler/nir/interp/flow.h"
#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/layout.h"
#include "util/diagnostic.h"

namespace caprock::nir::interp {
namespace {

constexpr uint64_t kMaxRegisters = 1 << 20;
constexpr uint64_t kMaxSharedBytes = 1 << 24;

Handler intrinsic_handler(IntrinsicOp op) {
  for (const auto family : {variable_handler, memory_handler, io_handler, system_value_handler,
                            control_handler, derivative_handler, subgroup_handler, image_handler})
    if (const Handler handler = family(op)) return handler;
  fail_unsupported("the interpreter has no meaning for {}", intrinsic_info(op).name);
}

bool sees_subgroups(const Intrinsic& intrinsic) {
  if (intrinsic.op == IntrinsicOp::barrier) return intrinsic.execution_scope() == Scope::subgroup;
  return subgroup_handler(intrinsic.op) ||
         intrinsic.info().name.find("subgroup") != std::string_view::npos;
}

// Whether lanes that left a loop early still need the value while others compute it again.
bool outlives_its_loop(const Instr& instr) {
  const Loop* loop = instr.block->enclosing_loop();
  if (!loop) return false;
  for (const Src& use : instr.uses())
    if (use.use_block()->index >= loop->block_after()->index) return true;
  return false;
}

class Translator {
 public:
  explicit Translator(Code& code)
      : code_(code), shader_(*code.shader), pointers_(shader_.num_variables) {}

  void run() {
    code_.shared_bytes = align_up(shader_.info.shared_size, kSharedScalarBytes);
    for (uint32_t number = 0; number < shader_.variables.size(); ++number) place_global(number);
    for (auto& table : code_.slot_tables)
      std::ranges::stable_sort(table, {}, &Code::SlotRange::first_slot);
    halted_slot_ = code_.masks++;
    for (CalledFunction& called : called_functions(*shader_.entry)) {
      live_blocks_ = std::move(called.live_blocks);
      translate_function(*called.function);
    }
  }

 private:
  struct Callee {
    uint32_t first_step = 0;
    uint32_t slot = 0;
    std::vector<Reg> parameters;
  };

  Reg allocate(uint64_t count) {
    if (code_.registers + count > kMaxRegisters)
      fail_unsupported("the interpreter holds at most {} scalars for each invocation",
                       kMaxRegisters);
    return std::exchange(code_.registers, code_.registers + count);
  }

  Reg reg(const Def* def) const { return registers_[def->index]; }

  uint32_t next_step() const { return code_.steps.size(); }

  // The operands are whatever is appended to Code::operands next.
  Step& emit(Step step) {
    step.first_operand = code_.operands.size();
    pending_skips_.push_back(next_step());
    return code_.steps.emplace_back(step);
  }

  // Points the steps emitted since `mark` at the next one, which may bring lanes back.
  void resolve_skips(size_t mark) {
    for (size_t i = mark; i < pending_skips_.size(); ++i)
      code_.steps[pending_skips_[i]].skip = next_step();
    pending_skips_.resize(mark);
  }

  void emit_copy(Reg dst, Reg src, unsigned components, const Instr* shown = nullptr) {
    emit({.run = copy_active_lanes, .instr = shown, .dst = dst, .amount = components});
    code_.operands.push_back(src);
  }

  void place_global(uint32_t number) {
    const Variable& variable = *shader_.variables[number];
    uint64_t& pointer = pointers_[variable.index];
    const uint32_t io_place = 4 * variable.location + variable.component;
    switch (variable.mode) {
      case VarMode::shader_in: pointer = uint64_t{number} << 32 | io_place; break;
      case VarMode::shader_out: pointer = io_place; break;
      case VarMode::shader_temp: pointer = allocate(variable.type->scalars); break;
      case VarMode::push_const: pointer = 0; break;
      case VarMode::shared:
        if (code_.shared_bytes + variable.type->scalars * kSharedScalarBytes > kMaxSharedBytes)
          fail_unsupported("shared variable {} is too large for the interpreter", variable.name);
        pointer = code_.shared_bytes;
        code_.shared_bytes += variable.type->scalars * kSharedScalarBytes;
        if (!variable.initializer.empty())
          code_.zeroed_shared.emplace_back(pointer, code_.shared_bytes);
        break;
      default:
        if (number >> (32 - kElementBits))
          fail_unsupported("the interpreter takes at most 65536 variables");
        pointer = uint64_t{number} << (32 + kElementBits);
        note_slots(variable, number);
    }
  }

  void note_slots(const Variable& variable, uint32_t number) {
    const auto note = [&](SlotTable table, uint32_t slot) {
      if (slot != Variable::kNoSlot)
        code_.slot_tables[static_cast<int>(table)].push_back({slot, number});
    };
    const TypeKind kind = variable.type->without_arrays()->kind;
    note(SlotTable::sampler, variable.sampler_location);
    if (kind == TypeKind::sampler) return;
    note(variable.mode == VarMode::ubo    ? SlotTable::ubo
         : variable.mode == VarMode::ssbo ? SlotTable::ssbo
         : kind == TypeKind::image        ? SlotTable::image
                                          : SlotTable::texture,
         variable.driver_location);
  }

  // Emits one constant for each scalar of an initializer, and returns the scalars left.
  std::span<const uint64_t> emit_initializer(const Layout& layout, const Type& type,
                                             uint64_t pointer, std::span<const uint64_t> scalars) {
    if (type.is_scalar()) {
      emit({.run = initialize_scalar,
            .dst = static_cast<Reg>(pointer),
            .amount = scalars[0],
            .bit_size = type.bit_size});
      return scalars.subspan(1);
    }
    for (uint32_t i = 0; i < type.length; ++i)
      scalars =
          emit_initializer(layout, *type.child(i), pointer + layout.child_offset(type, i), scalars);
    return scalars;
  }

  void initialize(const Variable& variable) {
    const uint64_t pointer = pointers_[variable.index];
    if (!variable.initializer.empty())
      emit_initializer({variable.mode, variable.compact}, *variable.type, pointer,
                       variable.initializer);
    else if (variable.mode != VarMode::shader_out)
      emit({.run = initialize_variable,
            .dst = static_cast<Reg>(pointer),
            .amount = variable.type->scalars});
  }

  void translate_function(Function& function) {
    function_ = &callees_[&function];
    *function_ = {next_step(), std::exchange(code_.masks, code_.masks + 2)};
    for (const Parameter& parameter : function.params)
      function_->parameters.push_back(allocate(parameter.num_components));
    registers_.assign(function.num_defs, 0);
    for (Block& block : function.blocks())
      for (Instr& instr : block.instrs) registers_[instr.index] = allocate(instr.num_components);

    const bool is_entry = &function == shader_.entry;
    if (is_entry) {
      code_.entry_step = next_step();
      for (const Variable* variable : shader_.variables)
        if (has_any(variable->mode, VarMode::shader_temp | VarMode::shader_out))
          initialize(*variable);
    }
    for (const Variable* variable : function.locals) {
      pointers_[variable->index] = allocate(variable->type->scalars);
      initialize(*variable);
    }
    translate_list(function.body);
    resolve_skips(0);
    if (!is_entry) emit({.run = end_function, .slot = function_->slot, .resumes = true});
  }

  void translate_list(const CfList& list) {
    for (CfNode& node : list) {
      if (const Block* block = node.as<Block>())
        translate_block(*block);
      else if (If* branch = node.as<If>())
        translate_if(*branch);
      else
        translate_loop(*node.as<Loop>());
    }
  }

  void translate_nested(const CfList& list) {
    const size_t mark = pending_skips_.size();
    translate_list(list);
    resolve_skips(mark);
  }

  void translate_if(If& branch) {
    const uint32_t slot = std::exchange(code_.masks, code_.masks + 2);
    const auto written = confined_effects(branch);
    const uint32_t begin = next_step();
    const uint64_t then_block = code_.blocks;
    emit(
        {.run = written ? begin_confined_if : begin_if, .slot = slot, .target = code_.decisions++});
    code_.operands.push_back(reg(branch.condition.def));
    translate_nested(branch.then_list);
    code_.steps[begin].amount = then_block << 32 | code_.blocks;
    emit({.run = begin_else, .slot = slot, .resumes = true});
    translate_nested(branch.else_list);
    Step& end = emit({.run = written ? end_confined_if : end_if, .slot = slot, .resumes = true});
    if (!written) return;
    for (const Phi& phi : branch.block_after()->phis())
      code_.operands.insert(code_.operands.end(), {reg(&phi), phi.num_components});
    for (const Variable* variable : *written)
      code_.operands.insert(code_.operands.end(), {static_cast<Reg>(pointers_[variable->index]),
                                                   static_cast<Reg>(variable->type->scalars)});
    end.amount = code_.operands.size() - end.first_operand;
  }

  void translate_loop(const Loop& loop) {
    const uint32_t slot = std::exchange(code_.masks, code_.masks + 2);
    const uint32_t outer_slot = std::exchange(loop_slot_, slot);
    emit({.run = begin_loop, .slot = slot});
    const uint32_t header = next_step();
    translate_nested(loop.body);
    emit({.run = end_loop, .slot = slot, .target = header, .resumes = true});
    loop_slot_ = outer_slot;
  }

  void translate_block(const Block& block) {
    // Even an empty block has a step, whose skip leads on when no lane enters.
    emit({.run = enter_block, .amount = live_blocks_.test(block.index) ? code_.blocks++ : 0});
    for (Instr& instr : block.instrs)
      if (instr.kind != InstrKind::phi && instr.kind != InstrKind::jump) translate_instr(instr);
    if (block.successors[0] && !block.successors[1]) copy_to_phis(block, *block.successors[0]);
    if (const Jump* jump = block.jump()) {
      const uint32_t slots[] = {loop_slot_, loop_slot_ + 1, function_->slot, halted_slot_};
      emit({.run = park_lanes, .instr = jump, .slot = slots[static_cast<int>(jump->jump)]});
    }
  }

  // Phis read before any of them writes.
  void copy_to_phis(const Block& from, const Block& to) {
    std::vector<std::pair<const Phi*, Reg>> copies;
    for (const Phi& phi : to.phis()) {
      const Src* source = phi.src_from(&from);
      if (!source) continue;
      Reg value = reg(source->def);
      if (source->def->kind == InstrKind::phi && source->def->parent().block == &to) {
        const Reg staged = allocate(phi.num_components);
        emit_copy(staged, std::exchange(value, staged), phi.num_components);
      }
      copies.emplace_back(&phi, value);
    }
    for (const auto& [phi, value] : copies) emit_copy(reg(phi), value, phi->num_components, phi);
  }

  void translate_instr(const Instr& instr) {
    const bool masked = instr.has_def() && outlives_its_loop(instr);
    const Step step{.instr = &instr, .dst = masked ? allocate(instr.num_components) : reg(&instr)};
    switch (instr.kind) {
      case InstrKind::alu: translate_alu(*instr.as<Alu>(), step); break;
      case InstrKind::load_const: emit(step).run = run_const; break;
      case InstrKind::undef: emit(step).run = run_undef; break;
      case InstrKind::deref: translate_deref(*instr.as<Deref>(), step); break;
      case InstrKind::tex: translate_tex(*instr.as<Tex>(), step); break;
      case InstrKind::call: translate_call(*instr.as<Call>(), step); break;
      default: translate_intrinsic(*instr.as<Intrinsic>(), step);
    }
    if (masked) emit_copy(reg(&instr), step.dst, instr.num_components);
  }

  void append_sources(const Instr& instr) {
    for (const Src& source : instr.srcs()) code_.operands.push_back(reg(source.def));
  }

  void translate_alu(const Alu& alu, Step step) {
    const OpInfo& info = alu.info();
    step.run = alu_handler(alu.op);
    step.op = alu.op;
    step.components = alu.num_components;
    step.bit_size = info.first_unsized_input < 0 ? alu.bit_size
                                                 : alu.src[info.first_unsized_input].def->bit_size;
    if (info.output_type.base == BaseType::bool_) step.slot = code_.decisions++;
    for (unsigned i = 0; i < info.num_inputs; ++i)
      step.amount += std::max<unsigned>(info.input_sizes[i], 1);
    emit(step);
    for (unsigned n = 0; n < (info.output_size ? 1U : alu.num_components); ++n)
      for (unsigned i = 0; i < info.num_inputs; ++i)
        for (unsigned c = 0; c < std::max<unsigned>(info.input_sizes[i], 1); ++c)
          code_.operands.push_back(reg(alu.src[i].def) +
                                   alu.src[i].swizzle[info.input_sizes[i] ? c : n]);
  }

  static uint64_t element_stride(const Deref& pointer) {
    const Deref* base = &pointer;
    while (base->deref_kind == DerefKind::ptr_as_array) base = base->parent_deref();
    if (base->deref_kind != DerefKind::array) return base->ptr_stride;
    return Layout::of(*base).child_offset(*base->parent_deref()->type, 1);
  }

  void translate_deref(const Deref& deref, Step step) {
    step.run = run_deref;
    if (deref.deref_kind == DerefKind::var) {
      step.amount = pointers_[deref.var->index];
    } else if (deref.deref_kind == DerefKind::ptr_as_array) {
      step.amount = element_stride(deref);
    } else if (deref.deref_kind != DerefKind::cast) {
      const Type& parent = *deref.parent_deref()->type;
      const bool indexed = deref.deref_kind == DerefKind::array;
      step.amount = Layout::of(deref).child_offset(parent, indexed ? 1 : deref.field);
      step.target = parent.length;
    }
    emit(step);
    append_sources(deref);
  }

  // Returns registers that hold `value` with its first `count` components divided.
  Reg emit_projection(const Def& value, unsigned count, const Def& projector) {
    const Reg result = allocate(value.num_components);
    emit_copy(result, reg(&value), value.num_components);
    emit({.run = alu_handler(Op::fdiv),
          .dst = result,
          .amount = 2,
          .op = Op::fdiv,
          .bit_size = value.bit_size,
          .components = static_cast<uint8_t>(count)});
    for (unsigned c = 0; c < count; ++c)
      code_.operands.insert(code_.operands.end(), {reg(&value) + c, reg(&projector)});
    return result;
  }

  void translate_tex(const Tex& tex, Step step) {
    const Def* projector = tex.find_src(TexSrc::projector);
    std::vector<Reg> sources;
    for (const Src& source : tex.srcs()) {
      const bool is_coord = source.tex_src == TexSrc::coord;
      if (projector && (is_coord || source.tex_src == TexSrc::comparator))
        sources.push_back(emit_projection(
            *source.def, is_coord ? coordinate_components(tex.dim) : 1, *projector));
      else
        sources.push_back(reg(source.def));
    }
    emit(step).run = run_tex;
    code_.operands.insert(code_.operands.end(), sources.begin(), sources.end());
  }

  void translate_call(const Call& call, Step step) {
    const Callee& callee = callees_.at(call.callee);
    for (unsigned i = 0; i < call.num_srcs; ++i)
      emit_copy(callee.parameters[i], reg(call.src[i].def), call.src[i].def->num_components);
    step.run = call_function;
    step.slot = callee.slot;
    step.target = callee.first_step;
    emit(step);
  }

  void translate_intrinsic(const Intrinsic& intrinsic, Step step) {
    if (intrinsic.op == IntrinsicOp::load_param)
      return emit_copy(step.dst, function_->parameters[intrinsic.param_idx()],
                       intrinsic.num_components, &intrinsic);
    step.run = intrinsic_handler(intrinsic.op);
    code_.sees_subgroups |= sees_subgroups(intrinsic);
    if (intrinsic.op == IntrinsicOp::barrier) {
      code_.has_barriers |= intrinsic.execution_scope() >= Scope::workgroup;
    } else if (control_handler(intrinsic.op)) {
      code_.can_discard = true;
      step.target = code_.decisions++;
    }
    emit(step);
    append_sources(intrinsic);
  }

  Code& code_;
  Shader& shader_;
  std::vector<uint64_t> pointers_;  // By variable.
  std::vector<Reg> registers_;      // By value of the current function.
  BitSet live_blocks_;
  std::vector<uint32_t> pending_skips_;
  std::unordered_map<const Function*, Callee> callees_;
  Callee* function_ = nullptr;
  uint32_t loop_slot_ = 0;
  uint32_t halted_slot_ = 0;
};

}  // namespace

std::unique_ptr<Code> translate(const Shader& shader) {
  auto code = std::make_unique<Code>();
  code->shader = clone_shader(shader);
  Translator(*code).run();
  return code;
}

}  // namespace caprock::nir::interp
