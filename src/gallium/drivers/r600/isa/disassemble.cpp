// The listing follows Mesa's in spirit, with byte offsets.

#include <bit>

#include <fmt/core.h>

#include "gallium/drivers/r600/isa/listing.h"

namespace caprock::r600 {
namespace {

void add_if(std::string& text, bool condition, std::string_view word) {
  if (condition) text += fmt::format(" {}", word);
}

void add_number(std::string& text, std::string_view name, int value) {
  if (value) text += fmt::format(" {}:{}", name, value);
}

std::string_view index_suffix(IndexMode mode) {
  return mode == IndexMode::none ? "" : mode == IndexMode::index0 ? "+CF_IDX0" : "+CF_IDX1";
}

std::string register_name(unsigned gpr, bool relative, std::string_view index = "AR") {
  if (relative) return fmt::format("R[{}+{}]", gpr, index);
  return gpr >= kFirstClauseTemp ? fmt::format("T{}", gpr - kFirstClauseTemp)
                                 : fmt::format("R{}", gpr);
}

std::string selectors(std::span<const uint8_t> chosen) {
  std::string text;
  for (uint8_t selector : chosen) text += kSelectNames[selector];
  return text;
}

std::string channel_mask(unsigned mask) {
  std::string text;
  for (unsigned c = 0; c < kChannels; ++c) text += mask >> c & 1 ? kChannelNames[c] : '_';
  return text;
}

std::string_view index_name(const AluInst& inst) { return kIndexNames[inst.index_mode]; }

std::string special_name(unsigned selected) {
  for (const SourceName& source : kSourceNames)
    if (source.sel == selected) return std::string(source.name);
  return fmt::format("SEL{}", selected);
}

std::string source_name(const AluInst& inst, const AluSource& source,
                        std::span<const uint32_t> literals) {
  const char channel = kChannelNames[source.chan];
  if (source.is_gpr())
    return fmt::format("{}.{}", register_name(source.sel, source.rel, index_name(inst)), channel);
  if (source.is_kcache())
    return fmt::format("KC{}[{}{}{}].{}", source.kcache_set(), source.kcache_index(),
                       source.rel ? "+" : "", source.rel ? index_name(inst) : "", channel);
  if (source.is_parameter())
    return fmt::format("Param{}.{}", source.sel - sel::kParameter0, channel);
  if (source.sel == sel::kPreviousVector) return fmt::format("PV.{}", channel);
  if (!source.is_literal()) return special_name(source.sel);
  return fmt::format("[{:#010x}].{}", literals[source.chan], channel);
}

// The values of an instruction's literals, as the integers or floats that they seem to be.
std::string literal_values(const AluInst& inst, std::span<const uint32_t> literals) {
  std::string text;
  for (const AluSource& source : std::span(inst.src).first(inst.info().sources)) {
    if (!source.is_literal()) continue;
    const auto value = static_cast<int32_t>(literals[source.chan]);
    text += text.empty() ? "" : ", ";
    text += value > -0x800000 && value < 0x800000 ? std::to_string(value)
                                                  : fmt::format("{}", std::bit_cast<float>(value));
  }
  return text;
}

std::string comment(const std::string& text) { return text.empty() ? text : "  // " + text; }

std::string describe_locks(const CfInst& inst) {
  std::string text;
  for (unsigned set = 0; set < kKcacheSets; ++set) {
    const KcacheLock& lock = inst.kcache[set];
    const unsigned first = lock.first_line * kKcacheLine;
    if (lock.lines)
      text += fmt::format(" KC{}[CB{}{}:{}-{}{}]", set, lock.bank, index_suffix(lock.bank_index),
                          first, first + (lock.lines == 1 ? 1 : 2) * kKcacheLine - 1,
                          lock.lines == 3 ? "+AL" : "");
    else if (lock.bank_index != IndexMode::none)
      text += fmt::format(" KC{}{}", set, index_suffix(lock.bank_index));
  }
  return text;
}

std::string describe_write(const CfInst& inst) {
  const std::string data = register_name(inst.gpr, inst.gpr_rel, "AL");
  std::string text;
  if (inst.info().kind == CfKind::export_) {
    text = fmt::format(" {} {} {}.{}", kExportNames[inst.type], inst.array_base, data,
                       selectors(inst.swizzle));
  } else {
    const std::string target =
        inst.info().kind == CfKind::rat
            ? fmt::format("RAT{}{} {}", inst.rat_id, index_suffix(inst.rat_index),
                          rat_name(inst.rat_op))
            : std::to_string(inst.array_base);
    text = fmt::format(" {} {} {}.{}", kWriteNames[inst.type], target, data,
                       channel_mask(inst.comp_mask));
    if (inst.type & kWriteIndexed)
      text += fmt::format(" @{}", register_name(inst.index_gpr, false));
    add_number(text, "ES", inst.elem_size);
    add_number(text, "AS", inst.array_size);
  }
  if (inst.burst_count) add_number(text, "BURST", inst.burst_count + 1);
  add_if(text, inst.mark, "MARK");
  return text;
}

std::string describe_texture(const FetchInst& inst) {
  std::string text =
      fmt::format(" RID:{}{} SID:{}{} CT:", inst.resource, index_suffix(inst.resource_index),
                  inst.sampler, index_suffix(inst.sampler_index));
  for (bool normalized : inst.normalized) text += normalized ? 'N' : 'U';
  add_number(text, "MOD", inst.inst_mod);
  add_number(text, "LB", inst.lod_bias);
  add_number(text, "OX", inst.texel_offset[0]);
  add_number(text, "OY", inst.texel_offset[1]);
  add_number(text, "OZ", inst.texel_offset[2]);
  return text;
}

std::string describe_memory_fetch(const FetchInst& inst) {
  std::string text;
  if (inst.info().kind == FetchKind::buffer) {
    text = fmt::format(" RID:{}{}", inst.resource, index_suffix(inst.resource_index));
    add_number(text, "OFFSET", inst.offset);
    add_number(text, "MFC", inst.mega_fetch_count);
    add_if(text, inst.no_stride, "NO_STRIDE");
  } else {
    add_if(text, inst.indexed, "INDEXED");
    add_if(text, inst.uncached, "UNCACHED");
    text += fmt::format(" ARRAY_BASE:{} ARRAY_SIZE:{}", inst.array_base, inst.array_size);
  }
  add_number(text, "SWAP", inst.endian_swap);
  if (inst.use_const_fields) return text + " UCF";
  return text + fmt::format(" FMT(DTA:{} NUM:{} COMP:{:d} MODE:{:d})", inst.data_format,
                            static_cast<int>(inst.num_format), inst.format_signed, inst.srf_mode);
}

}  // namespace

std::string to_string(const CfInst& inst) {
  const CfInfo& info = inst.info();
  std::string text(info.name);
  if (info.kind == CfKind::alu || info.kind == CfKind::fetch)
    text += fmt::format(" {} @{:#x}", inst.count + 1, inst.addr * kWordBytes);
  else if (info.jumps)
    text += fmt::format(" @{:#x}", inst.addr * kWordBytes);
  else if (info.kind >= CfKind::export_)
    text += describe_write(inst);
  text += describe_locks(inst);
  add_number(text, "POP", inst.pop_count);
  add_number(text, "COND", inst.cond);
  add_number(text, "CF_CONST", inst.cf_const);
  add_if(text, inst.valid_pixel_mode, "VPM");
  add_if(text, inst.whole_quad_mode, "WQM");
  add_if(text, !inst.barrier, "NO_BARRIER");
  add_if(text, inst.end_of_program, "EOP");
  return text;
}

std::string to_string(const AluInst& inst, std::span<const uint32_t> literals) {
  const std::string name =
      fmt::format("{}{}{}", inst.info().name, kScaleNames[inst.omod], inst.clamp ? "_sat" : "");
  std::string text = fmt::format(
      "{:<18} {}.{}", name,
      inst.writes_gpr() ? register_name(inst.dst_gpr, inst.dst_rel, index_name(inst)) : "__",
      kChannelNames[inst.dst_chan]);
  for (unsigned i = 0; i < inst.info().sources; ++i) {
    const AluSource& source = inst.src[i];
    const std::string_view bar = source.abs ? "|" : "";
    text += fmt::format(", {}{}{}{}", source.neg ? "-" : "", bar,
                        source_name(inst, source, literals), bar);
  }
  if (inst.op == AluOp::mova_int && inst.dst_gpr) add_number(text, "MOVA_DST", inst.dst_gpr);
  add_number(text, "LDS_OFFSET", inst.lds_offset);
  add_number(text, "BS", inst.bank_swizzle);
  add_if(text, inst.update_exec_mask, "UPDATE_EXEC_MASK");
  add_if(text, inst.update_pred, "UPDATE_PRED");
  add_if(text, inst.pred_sel == PredicateSelect::zero, "PRED_SEL_ZERO");
  add_if(text, inst.pred_sel == PredicateSelect::one, "PRED_SEL_ONE");
  return text;
}

std::string to_string(const FetchInst& inst) {
  const bool texture = inst.info().kind == FetchKind::texture;
  std::string text = fmt::format(
      "{:<18} {}.{}, {}.{}", inst.info().name, register_name(inst.dst_gpr, inst.dst_rel, "AL"),
      selectors(inst.dst_sel), register_name(inst.src_gpr, inst.src_rel, "AL"),
      selectors(std::span(inst.src_sel).first(texture ? 4 : 1)));
  text += texture ? describe_texture(inst) : describe_memory_fetch(inst);
  add_if(text, inst.whole_quad, "WHOLE_QUAD");
  return text;
}

std::string disassemble(const Bytecode& program) {
  std::string text;
  unsigned number = 0;
  for (uint32_t address = 0; address < program.cf.size(); ++address) {
    const CfEntry& entry = program.cf[address];
    text += fmt::format("{:04x}  {}{}\n", address * kWordBytes, to_string(entry.inst),
                        comment(hidden_bits(program.chip, entry.inst)));
    for (const AluGroup& group : program.groups_of(entry)) {
      ++number;
      for (unsigned i = 0; i < group.insts.size(); ++i) {
        const AluInst& inst = group.insts[i];
        text += fmt::format(" {:04x} {:>5} {}: {}{}{}\n", (group.address + i) * kWordBytes, number,
                            kSlotNames[group.slots[i]], to_string(inst, group.literals),
                            comment(literal_values(inst, group.literals)),
                            comment(hidden_bits(program.chip, inst, group.literals)));
      }
    }
    uint32_t at = entry.inst.addr;
    for (const FetchInst& fetch : program.fetches_of(entry)) {
      text += fmt::format(" {:04x}          {}{}\n", at * kWordBytes, to_string(fetch),
                          comment(hidden_bits(program.chip, fetch)));
      at += kFetchWords;
    }
  }
  return text;
}

}  // namespace caprock::r600
