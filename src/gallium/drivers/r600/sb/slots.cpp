#include "gallium/drivers/r600/sb/slots.h"

#include <algorithm>

#include <fmt/core.h>

namespace caprock::r600::sb {
namespace {

constexpr unsigned kLineBits = 8;

// How many multiply-adds pass their sum to this one within its group.
unsigned dot_depth(const Shader& shader, const Instr& instr) {
  unsigned depth = 0;
  for (const Instr* at = &instr;
       at && depth < kChannels && at->is(AluOp::muladd_ieee) && at->src[2].forward == Forward::dot;
       at = shader.def_of(at->src[2]))
    ++depth;
  return depth;
}

class GroupAssembler {
 public:
  GroupAssembler(const Shader& shader, const std::array<KcacheLock, kKcacheSets>& locks,
                 AluGroup& group)
      : shader_(shader), locks_(locks), group_(group) {}

  std::string run(const Group& instrs) {
    for (const Instr* instr : instrs)
      if (dot_depth(shader_, *instr) == kChannels - 1) dot4_ = instr;
    for (const Instr* instr : instrs) {
      unsigned position = 0;
      for (const SlotUse& use : slots_of(shader_.chip, *instr, instr->slot, channel_of(*instr)))
        fill(*instr, use, instr->bank_swizzles[position++]);
    }
    for (unsigned slot : set_bits(taken_)) {
      group_.slots[group_.insts.size()] = slot;
      group_.insts.push_back(insts_[slot]);
    }
    if (taken_ >> kTransSlot) settle_trans_channel();
    if (!group_.insts.empty()) group_.insts.back().last = true;
    if (group_.literals.size() % 2) group_.literals.push_back(0);
    return problem_;
  }

 private:
  template <class... Args>
  void complain(fmt::format_string<Args...> format, Args&&... args) {
    if (problem_.empty()) problem_ = fmt::format(format, std::forward<Args>(args)...);
  }

  uint8_t channel_of(const Instr& instr, unsigned result = 0) const {
    if (instr.dst_element.is_element()) return shader_.arrays[instr.dst_element.array()].chan;
    const ValueId value = instr.dst[result];
    return value == kNoValue || shader_.values[value].file != File::gpr
               ? kNoChannel
               : shader_.values[value].chan;
  }

  void fill(const Instr& instr, const SlotUse& use, uint8_t bank_swizzle) {
    if (use.slot >= slot_count(shader_.chip))
      return complain("{} has no transcendental slot", chip_name(shader_.chip));
    if (taken_ >> use.slot & 1) return complain("slot {} is used twice", kSlotNames[use.slot]);
    taken_ |= 1U << use.slot;
    AluInst& inst = insts_[use.slot];
    inst.op = use.op;
    inst.bank_swizzle = bank_swizzle;
    inst.dst_chan = use.slot;
    for (unsigned i = 0; i < use.sources.size(); ++i)
      inst.src[i] = source(instr, instr.src[use.sources[i]], use.slot);
    if (dot4_ && use.slot < kTransSlot) {
      inst.op = AluOp::dot4_ieee;
      if (use.slot == channel_of(*dot4_)) set_destination(inst, *dot4_, 0);
    } else if (use.result != SlotUse::kNoResult) {
      set_destination(inst, instr, use.result);
      if (use.slot != kTransSlot && inst.dst_chan != use.slot)
        complain("slot {} cannot write channel {}", kSlotNames[use.slot],
                 kChannelNames[inst.dst_chan]);
    }
    if (instr.is(AluFamily::pred)) inst.update_exec_mask = inst.update_pred = true;
    if (instr.op == AluOp::lds_write_rel) inst.lds_offset = 1;
    if (use.op != instr.op && use.op == AluOp::mova_int)
      inst.dst_gpr = kMovaToIndex0 + (instr.op == AluOp::set_cf_idx1);
    if (unit_of(shader_.chip, instr.info()) == Unit::trans && shader_.chip == Chip::cypress &&
        use.slot != kTransSlot)
      complain("{} needs the transcendental slot", instr.info().name);
    if (use.op == AluOp::dot_ieee) check_dot(instr);
  }

  void check_dot(const Instr& instr) {
    const Instr* addend = shader_.def_of(instr.src[2]);
    if (!addend || addend->slot != (dot4_ ? instr.slot - 1 : instr.slot + 1))
      complain("the parts of a dot product are not in adjacent slots");
  }

  void set_destination(AluInst& inst, const Instr& instr, unsigned result) const {
    inst.clamp = instr.clamp;
    inst.omod = instr.omod;
    if (const uint8_t channel = channel_of(instr, result); channel != kNoChannel)
      inst.dst_chan = channel;
    unsigned gpr = instr.dst[result] == kNoValue ? kNoGpr : shader_.values[instr.dst[result]].gpr;
    if (instr.dst_element.is_element()) {
      gpr = element_gpr(instr.dst_element);
      inst.dst_rel = instr.num_indices;
    }
    if (gpr >= kNumGprs) return;
    inst.dst_gpr = gpr;
    inst.write = inst.info().sources < 3;
  }

  // Hardware sends an instruction to the transcendental slot if its channel's slot is taken.
  void settle_trans_channel() {
    AluInst& inst = group_.insts.back();
    const unsigned vector_slots = taken_ & 0xf;
    if (inst.dst_chan == kTransSlot)
      inst.dst_chan = vector_slots ? std::countr_zero(vector_slots) : 0;
    if (inst.info().unit != Unit::trans && !(vector_slots >> inst.dst_chan & 1))
      complain("{} would run in slot {}, which is free", inst.info().name,
               kChannelNames[inst.dst_chan]);
  }

  unsigned element_gpr(const Operand& element) const {
    return shader_.arrays[element.array()].gpr + element.array_index();
  }

  AluSource source(const Instr& instr, const Operand& operand, unsigned slot) {
    AluSource source{.neg = operand.neg, .abs = operand.abs};
    const auto select = [&](unsigned selected, unsigned chan) {
      source.sel = selected;
      source.chan = chan % kChannels;
    };
    switch (operand.kind) {
      case OperandKind::value: {
        const Value& value = shader_.values[operand.id];
        if (value.file == File::lds_queue)
          select(sel::kLdsQueueAPop, 0);
        else if (operand.forward == Forward::ps)
          select(sel::kPreviousScalar, 0);
        else if (operand.forward != Forward::none)
          select(sel::kPreviousVector, static_cast<unsigned>(operand.forward));
        else
          select(value.gpr % kNumGprs, value.chan);
        break;
      }
      case OperandKind::literal:
        if (const auto constant = inline_constant(operand.id, instr)) {
          select(constant->sel, 0);
          source.neg = constant->neg;
        } else {
          select(sel::kLiteral, literal_channel(operand.id));
        }
        break;
      case OperandKind::kcache: select(locked(operand), operand.chan()); break;
      case OperandKind::parameter:
        select(sel::kParameter0 + operand.id / kChannels,
               is_interpolation(instr.op) ? slot : operand.chan());
        break;
      case OperandKind::element:
        select(element_gpr(operand) % kNumGprs, shader_.arrays[operand.array()].chan);
        source.rel = instr.num_indices;
        break;
      case OperandKind::special: select(operand.id, 0); break;
      case OperandKind::none: select(sel::kZero, 0); break;
    }
    return source;
  }

  unsigned literal_channel(uint32_t bits) {
    auto& literals = group_.literals;
    const unsigned channel = std::ranges::find(literals, bits) - literals.begin();
    if (channel == kMaxLiterals)
      complain("the group has more than {} literals", kMaxLiterals);
    else if (channel == literals.size())
      literals.push_back(bits);
    return channel;
  }

  unsigned locked(const Operand& constant) {
    for (unsigned set = 0; set < kKcacheSets; ++set) {
      const KcacheLock& lock = locks_[set];
      const unsigned index = constant.constant() - lock.first_line * kKcacheLine;
      if (lock.bank == constant.bank() && index < lock.lines * kKcacheLine)
        return sel::kcache(set, index);
    }
    complain("the clause needs more than {} sets of constant cache lines", kKcacheSets);
    return sel::kZero;
  }

  const Shader& shader_;
  const std::array<KcacheLock, kKcacheSets>& locks_;
  AluGroup& group_;
  const Instr* dot4_ = nullptr;  // The last of four parts of a dot product.
  std::array<AluInst, kMaxSlots> insts_;
  unsigned taken_ = 0;
  std::string problem_;
};

}  // namespace

InlineVector<SlotUse, 4> slots_of(Chip chip, const Instr& instr, unsigned slot, unsigned chan) {
  InlineVector<SlotUse, 4> uses;
  const auto add = [&](unsigned at, unsigned result, InlineVector<uint8_t, 3> sources) {
    const bool writes = result < instr.num_dsts || (result == 0 && instr.dst_element.is_element());
    uses.push_back({instr.op, static_cast<uint8_t>(at),
                    writes ? static_cast<uint8_t>(result) : SlotUse::kNoResult, sources});
  };
  InlineVector<uint8_t, 3> in_order;
  while (in_order.size() < instr.data_srcs().size()) in_order.push_back(in_order.size());

  const Unit unit = unit_of(chip, instr.info());
  if (is_interpolation(instr.op)) {
    const unsigned first_result = fixed_channel(instr, 0);
    const unsigned first = unit == Unit::pair ? first_result : 0;
    for (unsigned at = first; at < (unit == Unit::pair ? first + 2 : kChannels); ++at)
      add(at, at - first_result, {static_cast<uint8_t>(at % 2), 2});
  } else if (instr.op == AluOp::cube) {
    constexpr uint8_t kAxes[4][2] = {{2, 1}, {2, 0}, {0, 2}, {1, 2}};
    for (unsigned at = 0; at < kChannels; ++at) add(at, at, {kAxes[at][0], kAxes[at][1]});
  } else if (instr.op == AluOp::mbcnt_32lo_accum_prev_int) {
    add(0, 0, in_order);
    add(1, 1, in_order);
    uses[1].op = AluOp::mbcnt_32hi_int;
  } else if (unit == Unit::quad || (unit == Unit::trans && chip == Chip::cayman)) {
    const unsigned count = unit == Unit::quad || chan == 3 ? 4 : 3;
    for (unsigned at = 0; at < count; ++at) add(at, at == chan ? 0 : SlotUse::kNoResult, in_order);
  } else if (instr.op == AluOp::muladd_ieee && instr.src[2].forward == Forward::dot) {
    add(slot, 0, {0, 1});
    uses[0].op = AluOp::dot_ieee;
  } else {
    add(slot, 0, in_order);
    const bool loads_index = instr.op == AluOp::set_cf_idx0 || instr.op == AluOp::set_cf_idx1;
    if (loads_index && chip == Chip::cayman) uses[0].op = AluOp::mova_int;
  }
  return uses;
}

std::optional<InlineConstant> inline_constant(uint32_t bits, const Instr& user) {
  switch (bits) {
    case 0: return InlineConstant{sel::kZero, false};
    case 1: return InlineConstant{sel::kOneInt, false};
    case ~0U: return InlineConstant{sel::kMinusOneInt, false};
    default: break;
  }
  const bool neg = bits & kSignBit && user.info().source_type == AluType::float_;
  for (uint16_t selected : {sel::kOne, sel::kHalf})
    if (bits == (sel::kInlineValues[selected - sel::kZero] | (neg ? kSignBit : 0)))
      return InlineConstant{selected, neg};
  return std::nullopt;
}

bool KcacheLines::add(const Operand& constant) {
  const uint16_t line = constant.bank() << kLineBits | constant.constant() / kKcacheLine;
  if (std::ranges::find(lines_, line) != lines_.end()) return true;
  KcacheLines grown = *this;
  grown.lines_.push_back(line);
  for (size_t i = lines_.size(); i > 0 && grown.lines_[i - 1] > line; --i)
    std::swap(grown.lines_[i - 1], grown.lines_[i]);
  if (grown.count_sets(nullptr) > kKcacheSets) return false;
  *this = grown;
  return true;
}

unsigned KcacheLines::count_sets(std::array<KcacheLock, kKcacheSets>* locks) const {
  unsigned sets = 0;
  for (size_t i = 0; i < lines_.size(); ++sets) {
    const uint16_t line = lines_[i++];
    const bool pair =
        i < lines_.size() && lines_[i] == line + 1 && lines_[i] >> kLineBits == line >> kLineBits;
    i += pair;
    if (locks)
      (*locks)[sets] = {static_cast<uint8_t>(line >> kLineBits), static_cast<uint8_t>(1 + pair),
                        static_cast<uint8_t>(line)};
  }
  return sets;
}

std::array<KcacheLock, kKcacheSets> KcacheLines::locks() const {
  std::array<KcacheLock, kKcacheSets> locks{};
  count_sets(&locks);
  return locks;
}

Instr* clause_end(const Instr& first) {
  Instr* end = first.next;
  while (end && end->in_clause && !end->begins_clause) end = end->next;
  return end;
}

Group next_group(Instr*& cursor) {
  Group group;
  do {
    group.push_back(cursor);
    cursor = cursor->next;
  } while (cursor && cursor->in_group() && !cursor->begins_group && !group.full());
  return group;
}

unsigned forwarding_slot(const Shader& shader, const Instr& instr, unsigned result) {
  if (instr.slot == kTransSlot) return kTransSlot;
  const uint8_t chan = shader.values[instr.dst[result]].chan;
  return chan == kNoChannel ? instr.slot : chan;
}

std::string assemble_group(const Shader& shader, const Group& instrs,
                           const std::array<KcacheLock, kKcacheSets>& locks, AluGroup& group) {
  return GroupAssembler(shader, locks, group).run(instrs);
}

}  // namespace caprock::r600::sb
