#include "compiler/isaspec/listing.h"
#include "intel/isa/codec.h"
#include "intel/isa/compaction.h"
#include "intel/isa/listing.h"

namespace caprock::intel {
namespace {

struct Syntax {
  Inst read(Lexer& lexer) { return read_inst(device.encoding, lexer, targets); }

  std::string print(const Inst& inst) const {
    constexpr uint32_t kStart[] = {0};
    return to_string(device, inst, kStart);
  }
  isaspec::Failure encode(const Inst& inst, isaspec::Bits& bits) const {
    return encode_uncompacted(device.encoding, inst, bits);
  }
  isaspec::Failure decode(const isaspec::Bits& bits, Inst& inst) const {
    return decode_inst(device.encoding, bits, inst);
  }

  const DeviceInfo& device;
  std::array<Token, 2> targets;
};

bool is_compactable(Encoding encoding, const Inst& inst) {
  isaspec::Bits bits{};
  uint64_t word = 0;
  return !encode_uncompacted(encoding, inst, bits) &&
         !compact(encoding, inst, form_of(inst.opcode), bits, word);
}

// Lanes come back only at the instruction that ends their construct, so lines that were added
// between it and its label, `L<its address>`, belong before the label.
int32_t find_target(std::span<const Inst> program, const isaspec::JumpTargets& labels, size_t from,
                    const Token& label) {
  const uint32_t labelled = labels.find_label(label);
  const std::optional<uint64_t> address = parse_unsigned(label.text.substr(1));
  const uint32_t end = address ? labels.line_at(*address).value_or(labelled) : labelled;
  const bool is_structured =
      program[from].opcode != Opcode::jmpi && program[from].opcode != Opcode::call;
  if (labelled <= from || end <= labelled || end >= program.size() || !is_structured)
    return static_cast<int32_t>(labelled);
  const Opcode opcode = program[end].opcode;
  const bool ends_construct = opcode == Opcode::else_ || opcode == Opcode::endif ||
                              opcode == Opcode::while_ || opcode == Opcode::join;
  return static_cast<int32_t>(ends_construct ? end : labelled);
}

// A compacted jump reaches less far. Widening one may put another out of reach, so then all grow.
void fit_jumps(Encoding encoding, std::vector<Inst>& program) {
  std::vector<int32_t> offsets = {0};
  for (const Inst& inst : program) offsets.push_back(offsets.back() + (inst.compacted ? 8 : 16));
  bool all_fit = true;
  for (size_t i = 0; i < program.size(); ++i) {
    if (!is_jump(program[i].opcode) || !program[i].compacted) continue;
    Inst jump = program[i];
    const int32_t origin = offsets[i + jumps_from_next(encoding, jump.opcode)];
    jump.jip = offsets[jump.jip] - origin;
    jump.uip = offsets[jump.uip] - origin;
    all_fit &= is_compactable(encoding, jump);
  }
  for (Inst& inst : program)
    if (!all_fit && is_jump(inst.opcode)) inst.compacted = false;
}

}  // namespace

std::string hidden_bits(const DeviceInfo& device, Inst inst) {
  inst.jip = inst.uip = 0;
  Syntax syntax{device};
  return isaspec::hidden_bits_of(syntax, inst);
}

std::vector<uint8_t> assemble_listing(const DeviceInfo& device, std::string_view listing) {
  const std::string text = isaspec::open_addresses(isaspec::open_annotations(listing));
  Lexer lexer(text, isaspec::kListingFormat);
  std::vector<Inst> program;
  std::vector<std::pair<size_t, std::array<Token, 2>>> jumps;
  isaspec::JumpTargets labels;
  for (; !lexer.at_end(); lexer.expect_line_end()) {
    labels.read_line_start(lexer, program.size());
    if (lexer.at_line_end()) continue;
    const Token start = lexer.peek();
    Syntax syntax{device};
    Inst written = syntax.read(lexer);
    const bool marked = written.compacted;
    written.compacted = false;
    Inst inst = isaspec::as_encoded(syntax, start, written, isaspec::HiddenBits::read(lexer, 128));
    inst.compacted = marked && is_compactable(device.encoding, inst);
    if (is_jump(inst.opcode)) jumps.emplace_back(program.size(), syntax.targets);
    program.push_back(inst);
  }
  if (program.empty()) lexer.fail("the listing has no instruction");
  for (const auto& [index, targets] : jumps) {
    Inst& jump = program[index];
    jump.jip = find_target(program, labels, index, targets[0]);
    if (form_of(jump.opcode) == Form::jump_uip)
      jump.uip = find_target(program, labels, index, targets[1]);
  }
  fit_jumps(device.encoding, program);
  return assemble(device, program, Compaction::as_marked);
}

}  // namespace caprock::intel
