#include "gallium/drivers/r600/sb/group_packer.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace caprock::r600::sb {
namespace {

constexpr unsigned kVectorSlots = 0xf;
constexpr uint32_t kElementPort = 1U << 30;

// LDS and address instructions run in slot x.
bool needs_slot_x(const AluInfo& info) { return info.family >= AluFamily::lds; }

bool is_control(const Instr& instr) {
  return instr.is(AluFamily::kill) || instr.is(AluFamily::pred);
}

}  // namespace

Channels::Channels(Shader& shader)
    : values_(shader.values), taken_(values_.size()), uses_left_(values_.size()) {
  for (ValueId id = 0; id < values_.size(); ++id) {
    const Value& value = values_[id];
    uses_left_[id] = value.uses;
    if (value.file == File::gpr && value.web == id && value.chan != kNoChannel)
      taken_[value.bundle] |= 1U << value.chan;
  }
}

unsigned Channels::choose(ValueId value, unsigned mask) const {
  const uint8_t preferred =
      value == kNoValue ? kNoChannel : values_[values_[value].web].preferred_chan;
  if (preferred != kNoChannel && mask >> preferred & 1) return preferred;
  unsigned best = std::countr_zero(mask);
  for (unsigned channel : set_bits(mask))
    if (live_[channel] < live_[best]) best = channel;
  return best;
}

void Channels::place(ValueId value, unsigned channel) {
  Value& web = values_[values_[value].web];
  web.chan = channel;
  taken_[web.bundle] |= 1U << channel;
}

void Channels::unplace(ValueId value) {
  Value& web = values_[values_[value].web];
  taken_[web.bundle] &= ~(1U << web.chan);
  web.chan = kNoChannel;
}

void Channels::define(ValueId value) {
  if (values_[value].file != File::gpr) return;
  values_[value].chan = channel(value);
  if (uses_left_[value]) ++live_[channel(value)];
}

void Channels::use(ValueId value) {
  if (values_[value].file == File::gpr && --uses_left_[value] == 0) --live_[channel(value)];
}

GroupPacker::GroupPacker(Shader& shader, Channels& channels)
    : shader_(shader),
      channels_(channels),
      has_trans_(shader.chip == Chip::cypress),
      producers_(shader.values.size()) {}

void GroupPacker::begin_clause() {
  ++group_;
  words_ = 0;
  constants_ = {};
}

ValueId GroupPacker::register_result(const Instr& instr) const {
  return instr.num_dsts == 1 && !instr.is(AluFamily::lds_return) ? instr.dst[0] : kNoValue;
}

unsigned GroupPacker::allowed_channels(const Instr& instr) const {
  if (needs_slot_x(instr.info())) return 1;
  if (instr.dst_element.is_element()) return 1U << shader_.arrays[instr.dst_element.array()].chan;
  const ValueId result = register_result(instr);
  return result == kNoValue ? kVectorSlots : channels_.allowed(result);
}

// Moves instructions that may take any channel out of the way. Where they go does not matter to the
// read ports, so the moves stay even if the caller then fails.
bool GroupPacker::vacate(unsigned mask) {
  if (std::popcount((occupied_ & mask)) > std::popcount(~(occupied_ | mask) & kVectorSlots))
    return false;
  for (const Entry& entry : entries_) {
    Instr& instr = *entry.instr;
    if (!entry.movable || !(mask >> instr.slot & 1)) continue;
    const ValueId result = register_result(instr);
    if (result != kNoValue) channels_.unplace(result);
    if (const unsigned free = allowed_channels(instr) & ~occupied_ & ~mask) {
      occupied_ &= ~(1U << instr.slot);
      instr.slot = channels_.choose(result, free);
      occupied_ |= 1U << instr.slot;
    }
    if (result != kNoValue) channels_.place(result, instr.slot);
  }
  return !(occupied_ & mask);
}

bool GroupPacker::find_vector_slot(const Instr& instr, Placement& placement) {
  if (!has_vector_slot()) return false;
  unsigned free = allowed_channels(instr) & ~occupied_;
  if (!free && !has_overflow_) {
    for (unsigned channel : set_bits(allowed_channels(instr)))
      if (vacate(1U << channel)) break;
    free = allowed_channels(instr) & ~occupied_;
  }
  if (!free) return false;
  const uint8_t channel = channels_.choose(register_result(instr), free);
  placement = {channel, channel, static_cast<uint8_t>(1U << channel)};
  return true;
}

bool GroupPacker::find_placement(const Instr& instr, bool may_overflow, Placement& placement) {
  const AluInfo& info = instr.info();
  const Unit unit =
      instr.op == AluOp::mbcnt_32lo_accum_prev_int ? Unit::pair : unit_of(shader_.chip, info);
  const ValueId result = register_result(instr);
  const auto in_trans = [&](unsigned channels) {
    if (!has_trans_slot() || !channels) return false;
    placement = {kTransSlot, static_cast<uint8_t>(channels_.choose(result, channels)),
                 1U << kTransSlot};
    return true;
  };
  if (unit == Unit::any || unit == Unit::vector) {
    if (find_vector_slot(instr, placement)) return true;
    const bool pops_lds = instr.op == AluOp::mov && instr.src[0].is_value() &&
                          shader_.values[instr.src[0].id].file == File::lds_queue;
    return may_overflow && unit == Unit::any && !needs_slot_x(info) && !pops_lds &&
           in_trans(allowed_channels(instr) & occupied_);
  }
  if (unit == Unit::trans && has_trans_) return in_trans(allowed_channels(instr));

  unsigned mask = kVectorSlots;
  if (unit == Unit::pair) mask = 3U << fixed_channel(instr, 0);
  if (unit == Unit::trans && allowed_channels(instr) & 7) mask = 7;
  if (occupied_ & mask && (has_overflow_ || !vacate(mask))) return false;
  const unsigned channels = allowed_channels(instr) & mask;
  if (!channels) return false;
  placement = {static_cast<uint8_t>(std::countr_zero(mask)),
               static_cast<uint8_t>(channels_.choose(result, channels)),
               static_cast<uint8_t>(mask)};
  return true;
}

bool GroupPacker::add_constants(const Instr& instr, std::span<const Operand> sources,
                                Constants& constants) const {
  for (const Operand& source : sources) {
    if (source.is_kcache()) {
      if (!constants.ports.reserve(source.id / kChannels, source.chan())) return false;
      if (!constants.lines.add(source)) return false;
    } else if (source.is_literal() && !inline_constant(source.id, instr) &&
               std::ranges::find(constants.literals, source.id) == constants.literals.end()) {
      if (constants.literals.full()) return false;
      constants.literals.push_back(source.id);
    }
  }
  return true;
}

Forward GroupPacker::forward_of(const Instr& instr, const Operand& operand) const {
  if (operand.id >= producers_.size() || is_interpolation(instr.op)) return Forward::none;
  const Producer& producer = producers_[operand.id];
  return producer.group + 1 == group_ ? producer.slot : Forward::none;
}

PortRead GroupPacker::port_read(const Instr& instr, const Operand& operand) const {
  using Kind = PortRead::Kind;
  switch (operand.kind) {
    case OperandKind::value: {
      const Value& value = shader_.values[operand.id];
      if (value.file != File::gpr) return {};
      if (forward_of(instr, operand) != Forward::none) return {Kind::previous};
      return {Kind::gpr, channels_.channel(operand.id), value.web};
    }
    case OperandKind::element:
      return {Kind::gpr, shader_.arrays[operand.array()].chan,
              kElementPort | operand.id << 1 | instr.num_indices};
    case OperandKind::kcache: return {Kind::kcache};
    case OperandKind::literal: return {Kind::constant};
    default: return {};
  }
}

void GroupPacker::add_reads(const Instr& instr, const Placement& placement) {
  const bool fixed = is_interpolation(instr.op);
  const SlotReads blank{.trans = placement.slot == kTransSlot,
                        .fixed = fixed,
                        .bank_swizzle = fixed ? kBankSwizzle210 : uint8_t{0}};
  if (std::has_single_bit(placement.mask)) {
    reads_.push_back(blank);
    for (const Operand& source : instr.data_srcs())
      reads_.back().reads.push_back(port_read(instr, source));
    return;
  }
  for (const SlotUse& use : slots_of(shader_.chip, instr, placement.slot, placement.chan)) {
    reads_.push_back(blank);
    for (unsigned source : use.sources)
      reads_.back().reads.push_back(port_read(instr, instr.src[source]));
  }
}

// New slots usually fit around the swizzles already chosen. Failure drops them.
bool GroupPacker::reserve_ports(size_t first_new) {
  GprPorts extended = ports_;
  size_t fitted = first_new;
  while (fitted < reads_.size() && extended.reserve_any(reads_[fitted])) ++fitted;
  if (fitted == reads_.size()) {
    ports_ = extended;
    return true;
  }
  if (assign_bank_swizzles(reads_, ports_)) return true;
  reads_.resize(first_new);
  return false;
}

void GroupPacker::enter(Instr& instr, const Placement& placement, unsigned first_reads,
                        unsigned num_reads) {
  const ValueId result = register_result(instr);
  const bool chooses = result == kNoValue ? is_control(instr) : !channels_.is_placed(result);
  if (result != kNoValue) channels_.place(result, placement.chan);
  instr.slot = placement.slot;
  occupied_ |= placement.mask;
  for (Operand& source : instr.data_srcs())
    if (source.is_value()) source.forward = forward_of(instr, source);
  entries_.push_back({&instr, static_cast<uint8_t>(first_reads), static_cast<uint8_t>(num_reads),
                      chooses && num_reads == 1 && placement.slot != kTransSlot});
}

bool GroupPacker::try_add(Instr& instr, bool may_overflow) {
  const bool is_barrier = instr.op == AluOp::group_barrier;
  if (closed_ || (is_barrier && !empty()) || (has_control_ && is_control(instr))) return false;
  Placement placement{};
  if (!find_placement(instr, may_overflow, placement)) return false;
  Constants constants = constants_;
  if (!add_constants(instr, instr.data_srcs(), constants)) return false;
  const size_t first_reads = reads_.size();
  add_reads(instr, placement);
  if (!reserve_ports(first_reads)) return false;
  constants_ = constants;
  enter(instr, placement, first_reads, reads_.size() - first_reads);
  closed_ = is_barrier;
  has_control_ |= is_control(instr);
  has_overflow_ |= placement.slot == kTransSlot && instr.info().unit == Unit::any;
  return true;
}

// Up to three parts are a chain of DOT_IEEE, whose sum arrives in the lowest slot. Four are a DOT4,
// which any slot may write.
bool GroupPacker::try_add_dot(std::span<Instr* const> parts) {
  const unsigned count = parts.size();
  if (closed_ || std::popcount(occupied_ & kVectorSlots) + count > kChannels) return false;
  Constants constants = constants_;
  for (const Instr* part : parts)
    if (!add_constants(*part, part->srcs().first(2), constants)) return false;

  const ValueId sum = parts.back()->dst[0];
  unsigned chan = channels_.choose(sum, channels_.allowed(sum));
  unsigned lowest = 0;
  if (count < kChannels) {
    const auto fits = [&](unsigned first, bool may_move) {
      const unsigned mask = low_bits(count) << first;
      if (mask > kVectorSlots || !(channels_.allowed(sum) >> first & 1)) return false;
      if (occupied_ & mask && !(may_move && !has_overflow_ && vacate(mask))) return false;
      chan = lowest = first;
      return bool(channels_.allowed(sum) >> first & 1);
    };
    // From either end, so that the rest stay adjacent.
    const unsigned last = kChannels - count;
    if (!(fits(0, false) || fits(last, false) || fits(1, false) || fits(0, true) ||
          fits(last, true)))
      return false;
  }

  const size_t first_reads = reads_.size();
  for (const Instr* part : parts)
    reads_.push_back({.reads = {port_read(*part, part->src[0]), port_read(*part, part->src[1])}});
  if (!reserve_ports(first_reads)) return false;
  constants_ = constants;
  for (unsigned i = 0; i < count; ++i) {
    const uint8_t slot = count == kChannels ? i : lowest + count - 1 - i;
    const uint8_t channel = i + 1 == count ? chan : slot;
    enter(*parts[i], {slot, channel, static_cast<uint8_t>(1U << slot)}, first_reads + i, 1);
    entries_.back().movable = false;
    if (i > 0) parts[i]->src[2].forward = Forward::dot;
  }
  return true;
}

void GroupPacker::finish_group(Block& block) {
  std::array<const Entry*, kMaxSlots> by_slot{};
  for (const Entry& entry : entries_) by_slot[entry.instr->slot] = &entry;
  bool first = true;
  for (const Entry* entry : by_slot) {
    if (!entry) continue;
    Instr& instr = *entry->instr;
    instr.in_clause = true;
    instr.begins_clause = first && words_ == 0;
    instr.begins_group = std::exchange(first, false);
    for (unsigned i = 0; i < entry->num_reads; ++i)
      instr.bank_swizzles[i] = reads_[entry->first_reads + i].bank_swizzle;
    block.instrs.push_back(&instr);
    for (unsigned i = 0; i < instr.num_dsts && !instr.is(AluFamily::lds_return); ++i) {
      if (instr.dst[i] == kNoValue) continue;
      channels_.define(instr.dst[i]);
      producers_[instr.dst[i]] = {group_, static_cast<Forward>(forwarding_slot(shader_, instr, i))};
    }
  }
  words_ += reads_.size() + div_round_up(constants_.literals.size(), 2);
  ++group_;
  entries_.clear();
  reads_.clear();
  ports_ = {};
  constants_.ports = {};
  constants_.literals.clear();
  occupied_ = 0;
  closed_ = has_control_ = has_overflow_ = false;
}

}  // namespace caprock::r600::sb
