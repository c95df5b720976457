#include "intel/visa/translate/translate.h"

#include <algorithm>
#include <bit>

#include "intel/visa/translate/translator.h"
#include "util/bits.h"

namespace caprock::visa {
namespace {

unsigned widest_mask(const Kernel& kernel) {
  unsigned width = 8;
  for (const Instruction& instruction : kernel.instructions)
    if (!instruction.lanes.no_mask && op_info(instruction.op).size == SizeSyntax::lanes)
      width = std::max<unsigned>(width, instruction.lanes.offset + instruction.lanes.size);
  return std::bit_ceil(width);
}

intel::Arf architecture_register(VariableId id) {
  switch (id) {
    case kTimestamp: return intel::Arf::timestamp;
    case kState: return intel::Arf::state;
    case kControl: return intel::Arf::control;
    case kChannelEnable: return intel::Arf::channel_enable;
    default: return intel::Arf::null;
  }
}

}  // namespace

void translate(const Kernel& source, g4::Kernel& kernel) { Translator(source, kernel).run(); }

std::string_view next_word(std::string_view& suffix) {
  const std::string_view word = suffix.substr(0, suffix.find('.'));
  suffix.remove_prefix(std::min(word.size() + 1, suffix.size()));
  return word;
}

Translator::Translator(const Kernel& source, g4::Kernel& kernel)
    : source_(source),
      kernel_(kernel),
      device_(*kernel.platform.device),
      known_indices_(source.variables.size()),
      labels_(source.labels.size()) {}

void Translator::unsupported(std::string_view what) const {
  throw_at(
      *current_, Status::unsupported,
      fmt::format("{}: {} is not supported on {}", op_info(current_->op).name, what, device_.name));
}

void Translator::bad_suffix() const {
  invalid("{} cannot have the suffix '.{}'", op_info(current_->op).name, current_->suffix);
}

void Translator::run() {
  kernel_.name = source_.name;
  kernel_.simd_width = source_.simd_width ? source_.simd_width : widest_mask(source_);
  kernel_.scratch_bytes = source_.scratch_bytes;
  kernel_.symbols = source_.labels;
  declare_variables();
  find_labels();
  kernel_.append(kernel_.make_block());
  current_ = &source_.instructions.front();
  start_thread();
  translate_body();
  end_thread();
  find_pointees();
}

void Translator::declare_variables() {
  const unsigned grf_bytes = device_.grf_bytes;
  std::vector<uint32_t> input_offsets(source_.variables.size());
  uint32_t end = grf_bytes;
  for (const Input& input : source_.inputs) {
    input_offsets[input.variable] = input.offset;
    end = std::max(end, input.offset + source_.variables[input.variable].bytes());
  }
  kernel_.payload->size = align_up(end, grf_bytes);
  kernel_.per_thread_input_bytes = align_up(source_.per_thread_input_bytes, grf_bytes);
  const uint32_t cross_thread_start = grf_bytes + kernel_.per_thread_input_bytes;
  kernel_.cross_thread_input_bytes = align_up(end - std::min(end, cross_thread_start), 32);

  declares_.reserve(source_.variables.size());
  kernel_.declares.reserve(2 * source_.variables.size());
  for (VariableId id = 0; id < source_.variables.size(); ++id) {
    const Variable& variable = source_.variables[id];
    const std::string_view name = variable.name;
    g4::Declare* declare = nullptr;
    if (variable.alias != kNoVariable)
      declare = kernel_.add_alias(declares_[variable.alias], variable.alias_offset,
                                  variable.bytes(), name);
    else if (id == kR0 || input_offsets[id])
      declare = kernel_.add_alias(kernel_.payload, input_offsets[id], variable.bytes(), name);
    else if (const intel::Arf arf = architecture_register(id); arf != intel::Arf::null)
      declare = kernel_.add_architecture_register(arf, variable.bytes(), name);
    else if (variable.kind == VariableKind::predicate)
      declare = kernel_.add_declare(g4::File::flag, variable.elements, name);
    else if (variable.kind == VariableKind::address)
      declare = kernel_.add_declare(g4::File::address, variable.bytes(), name);
    else
      declare = kernel_.add_declare(g4::File::grf, variable.bytes(), name);
    declares_.push_back(declare);
  }
}

g4::Builder Translator::at_end() const {
  return {kernel_, *kernel_.blocks.back(), nullptr, current_->lanes, current_->line};
}

g4::Operand Translator::operand(const Operand& source) const {
  if (source.kind == OperandKind::immediate) return g4::immediate(source.type, source.value);
  if (source.is_null()) return g4::null_operand(source.type);
  g4::Declare* declare = declares_[source.variable];
  if (declare->file == g4::File::flag) return g4::flag_operand(declare).modified(source.modifier);
  if (declare->root == declares_[kHardwareId] && device_.has_compute_walker) unsupported("%hw_id");

  g4::Operand result = g4::direct(declare, source.type, source.offset);
  if (source.kind == OperandKind::indirect) result.kind = g4::OperandKind::indirect;
  if (source.kind == OperandKind::address_of) result.kind = g4::OperandKind::address_of;
  result.modifier = source.modifier;
  result.region = source.kind == OperandKind::variable ? Region::linear(0) : source.region;
  result.address_offset = source.address_offset;
  return result;
}

g4::Operand Translator::r0(unsigned dword) const {
  return g4::direct(declares_[kR0], Type::ud, 4 * dword);
}

// A vote becomes a comparison that gives every channel the answer.
void Translator::read_predicate() {
  predicate_ = current_->predicate == kNoVariable ? nullptr : declares_[current_->predicate];
  if (!predicate_ || current_->predicate_control == PredicateControl::each) return;
  const g4::Builder builder = at_end().with({current_->lanes.size, current_->lanes.offset, true});
  const g4::Operand all = g4::immediate(Type::ud, low_bits(predicate_->size));
  const g4::Operand votes =
      builder.scalar().compute(g4::Op::and_, Type::ud, {g4::flag_bits(predicate_), all});
  predicate_ = builder.flag();
  if (current_->predicate_control == PredicateControl::any)
    builder.cmp(intel::CondMod::nz, predicate_, votes, g4::immediate(Type::ud, 0));
  else
    builder.cmp(intel::CondMod::z, predicate_, votes, all);
}

g4::Inst& Translator::predicated(g4::Inst& inst) const {
  if (predicate_) g4::set_predicate(kernel_, inst, predicate_, current_->predicate_inverse);
  return inst;
}

void Translator::translate_instruction() {
  read_predicate();
  switch (op_info(current_->op).family) {
    case Family::alu: return translate_alu();
    case Family::control: return translate_control();
    case Family::sync: return translate_sync();
    case Family::data_port: return translate_data_port();
    case Family::sampler: return translate_sampler();
    case Family::lsc: return translate_lsc();
  }
}

// Dead code elimination drops this where nothing asks for the thread's number.
void Translator::start_thread() {
  at_end().scalar().emit(g4::Op::and_, g4::direct(declares_[kHardwareId], Type::ud),
                         {r0(5).scalar(), g4::immediate(Type::uw, 0x3ff)});
}

void Translator::end_thread() {
  const g4::Builder builder = at_end().with(Lanes::unmasked(device_.min_simd_width));
  const g4::Operand last = builder.registers(1);
  last.base->location = (device_.grf_count - 1) * device_.grf_bytes;
  last.base->is_fixed = true;
  builder.mov(last, r0());
  builder.send(intel::end_of_compute_message(device_), g4::null_operand(), 0, last).eot = true;
}

}  // namespace caprock::visa
