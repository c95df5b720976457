#include <vector>

#include "intel/visa/g4/def_use.h"
#include "intel/visa/g4/text.h"

namespace caprock::visa::g4 {
namespace {

using intel::name_of;

std::string region_text(Slot slot, const Region& region) {
  if (is_result(slot)) return fmt::format("<{}>", region.vstride);
  if (region.is_vxh()) return fmt::format("<{},{}>", region.width, region.hstride);
  return fmt::format("<{};{},{}>", region.vstride, region.width, region.hstride);
}

std::string place_text(const Platform& platform, Slot slot, const Operand& operand) {
  const std::string name = operand.base ? to_string(*operand.base) : "";
  switch (operand.kind) {
    case OperandKind::null: return "null";
    case OperandKind::flag: return name;
    case OperandKind::immediate: return fmt::format("{:#x}", operand.bits);
    case OperandKind::address_of: return fmt::format("&{}{:+}", name, operand.address_offset);
    case OperandKind::indirect:
      return fmt::format("r[{}({}),{}]{}", name, operand.offset / 2, operand.address_offset,
                         region_text(slot, operand.region));
    case OperandKind::direct: break;
  }
  std::string text = fmt::format("{}({},{})", name, operand.offset / platform.grf_bytes(),
                                 operand.offset % platform.grf_bytes() / operand.size());
  if (operand.mme == intel::kNoMme)
    text += ".nomme";
  else if (operand.mme)
    text += fmt::format(".mme{}", operand.mme - 1);
  return text + region_text(slot, operand.region);
}

std::string operand_text(const Platform& platform, const Inst& inst, Slot slot) {
  constexpr std::string_view kModifiers[] = {"", "-", "(abs)", "-(abs)"};
  const Operand& operand = *inst.operands[slot];
  std::string text(kModifiers[static_cast<int>(operand.modifier)]);
  text += place_text(platform, slot, operand);
  if (operand.kind != OperandKind::flag) text += fmt::format(":{}", name_of(operand.type));
  // Bounds show only where they are wrong, so that a dump keeps the fault.
  if (operand.bounds != compute_bounds(platform, inst, slot, operand))
    text += fmt::format("[{}:{}]", operand.bounds.left, operand.bounds.right);
  return text;
}

std::string mnemonic_text(const Inst& inst) {
  std::string text(op_info(inst.op).name);
  if (inst.op == Op::math) text += fmt::format(".{}", name_of(inst.math));
  if (inst.op == Op::send) text += fmt::format(".{}", name_of(inst.message.sfid));
  if (is_dpas(inst.op)) {
    const intel::Systolic& systolic = inst.systolic;
    text += fmt::format(".{}.{}.{}x{}", name_of(systolic.weights), name_of(systolic.activations),
                        systolic.depth, systolic.repeat);
  }
  return inst.saturate ? text + ".sat" : text;
}

std::string fields_text(const Kernel& kernel, const Inst& inst) {
  std::string text;
  for (const Slot slot : {kAccSrc, kAccDst}) {
    if (inst.has(slot))
      text += fmt::format(" {}={}", slot_name(slot), operand_text(kernel.platform, inst, slot));
  }
  if (inst.op == Op::bfn) text += fmt::format(" table={:#x}", inst.bfn_table);
  if (inst.op == Op::send)
    text += fmt::format(" desc={:#x} ex_desc={:#x}", inst.message.desc, inst.message.ex_desc);
  if (inst.data_bytes) text += fmt::format(" bytes={}", inst.data_bytes);
  if (inst.op == Op::spill || inst.op == Op::fill) text += fmt::format(" offset={}", inst.number);
  if (inst.op == Op::relocation) {
    text += fmt::format(" symbol={}{}", quote_text(kernel.symbols[inst.number / 2]),
                        inst.number % 2 ? " high" : "");
  }
  if (inst.target) text += fmt::format(" target=B{}", inst.target->index);
  if (inst.eot) text += " eot";
  return text.empty() ? text : " {" + text.substr(1) + "}";
}

std::string declare_text(const Declare& declare) {
  constexpr std::string_view kFiles[] = {"grf", "flag", "address", "arf"};
  std::string text = fmt::format(".decl {} {} {}", to_string(declare),
                                 kFiles[static_cast<int>(declare.file)], declare.size);
  if (declare.alias)
    return text + fmt::format(" alias={}+{}\n", to_string(*declare.alias), declare.alias_offset);
  if (declare.file == File::architecture)
    return text + fmt::format(" number={:#x}\n", static_cast<int>(declare.arf));
  if (declare.is_assigned())
    text += fmt::format(" {}={}", declare.is_fixed ? "fixed" : "at", declare.location);
  if (declare.holds)
    text += fmt::format(" holds={}+{}", to_string(*declare.holds), declare.holds_offset);
  if (declare.is_local) text += declare.is_header ? " header" : " local";
  if (declare.address_taken) text += " address_taken";
  return text + '\n';
}

// Those that the code needs.
std::string declares_text(const Kernel& kernel) {
  std::vector<bool> is_used(kernel.declares.size());
  for (const Block* block : kernel.blocks)
    for (const Inst& inst : block->insts)
      for (const Operand* operand : inst.operands)
        if (operand && operand->base) is_used[operand->base->id] = true;
  if (kernel.spill_address) is_used[kernel.spill_address->id] = true;
  for (const Declare* declare : kernel.declares)
    if (declare->address_taken) is_used[declare->id] = true;
  for (size_t id = is_used.size(); id-- > 0;) {
    for (const Declare* needed : {kernel.declares[id]->alias, kernel.declares[id]->holds})
      if (needed && is_used[id]) is_used[needed->id] = true;
  }

  std::string text;
  std::string pointers;
  for (const Declare* declare : kernel.declares) {
    if (!is_used[declare->id] || declare == kernel.payload || declare == kernel.accumulator)
      continue;
    text += declare_text(*declare);
    for (const Declare* pointee : declare->pointees)
      pointers += fmt::format(".points {} {}\n", to_string(*declare), to_string(*pointee));
  }
  return text + pointers;
}

std::string header_text(const Kernel& kernel) {
  const Platform& platform = kernel.platform;
  std::string text = kTextFormat.header();
  text += fmt::format(".platform {} dst_src_overlap_wa={:d} send_overlap_wa={:d}\n",
                      platform.device->name, platform.avoids_dst_src_overlap,
                      platform.avoids_send_overlap);
  text += fmt::format(".kernel {} simd={} payload={} per_thread={} cross_thread={} scratch={}\n",
                      quote_text(kernel.name), kernel.simd_width, kernel.payload->size,
                      kernel.per_thread_input_bytes, kernel.cross_thread_input_bytes,
                      kernel.scratch_bytes);
  text += fmt::format(".after {}\n", pass_name(kernel.last_pass));
  text += declares_text(kernel);
  if (kernel.spill_address)
    text += fmt::format(".spill_address {}\n", to_string(*kernel.spill_address));
  return text;
}

// Each read names the instructions that it has edges from, by their places in the block.
std::string edges_text(const Inst& inst) {
  std::vector<std::pair<Slot, uint32_t>> edges;
  for_each_def(inst, [&](const Edge& edge) { edges.emplace_back(edge.slot, edge.def->position); });
  std::ranges::sort(edges);
  std::string text;
  for (const auto& [slot, position] : edges)
    text += fmt::format(" {}<-{}", slot_name(slot), position);
  return text.empty() ? text : "  @" + text;
}

}  // namespace

std::string to_string(const Declare& declare) {
  return declare.name.empty() ? fmt::format("%t{}", declare.id) : std::string(declare.name);
}

std::string to_string(const Kernel& kernel, const Inst& inst) {
  const Platform& platform = kernel.platform;
  std::string text = inst.lanes.no_mask ? "(W) " : "";
  if (inst.has(kPredicate)) {
    text += fmt::format("({}{}) ", inst.predicate_inverse ? "~" : "",
                        operand_text(platform, inst, kPredicate));
  }
  text += fmt::format("{} ({}|M{})", mnemonic_text(inst), inst.lanes.size, inst.lanes.offset);
  if (inst.condition != CondMod::none) {
    text += fmt::format(" ({}){}", name_of(inst.condition),
                        inst.has(kCondMod) ? operand_text(platform, inst, kCondMod) : "");
  }
  for (const Slot slot : {kDst, kSrc0, kSrc1, kSrc2, kSrc3})
    if (inst.has(slot)) text += " " + operand_text(platform, inst, slot);
  return text + fields_text(kernel, inst);
}

std::string print_kernel(const Kernel& kernel) {
  std::string text = header_text(kernel);
  for (const Block* block : kernel.blocks) {
    text += fmt::format("B{}:{}\n", block->index, block->is_divergent ? " divergent" : "");
    uint32_t position = 0;
    for (Inst& inst : block->insts) inst.position = position++;
    for (const Inst& inst : block->insts)
      text += "  " + to_string(kernel, inst) + (kernel.has_chains ? edges_text(inst) : "") + '\n';
  }
  return text;
}

}  // namespace caprock::visa::g4
