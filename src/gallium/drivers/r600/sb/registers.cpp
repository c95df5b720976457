// Colouring by register and channel. The scheduler has fixed the channels, so a bundle needs one
// register number that is free in each of its channels over that web's own life.

#include "gallium/drivers/r600/sb/registers.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace caprock::r600::sb {
namespace {

class GprSet {
 public:
  static GprSet range(unsigned first, unsigned count) {
    GprSet set;
    set.bits_ = (count >= kNumGprs ? ~Bits{0} : (Bits{1} << count) - 1) << first;
    return set;
  }
  void operator|=(const GprSet& other) { bits_ |= other.bits_; }
  bool meets(const GprSet& other) const { return bits_ & other.bits_; }

  // kNumGprs if there is none.
  unsigned first_absent(unsigned from) const {
    const Bits absent = ~bits_ >> from << from;
    const auto low = static_cast<uint64_t>(absent);
    return low ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(absent >> 64));
  }

 private:
  __extension__ using Bits = unsigned __int128;
  Bits bits_ = 0;
};

class Colouring {
 public:
  Colouring(Shader& shader, const Lives& lives, uint32_t limit)
      : shader_(shader),
        values_(shader.values),
        lives_(lives),
        limit_(limit),
        busy_(size_t{lives.positions()} * kChannels),
        bundles_(values_.size()) {}

  bool run() {
    const std::vector<ValueId> order = collect_bundles();
    for (ValueId input : shader_.inputs)
      if (bundles_[values_[input].bundle].gpr == kNoGpr)
        take(values_[input].bundle, values_[input].gpr);
    for (unsigned array = 0; array < shader_.arrays.size(); ++array)
      if (!place_array(array)) return false;
    place_exports();
    // Single webs fill the gaps that the others leave.
    for (bool several : {true, false})
      for (ValueId name : order)
        if ((next_web_[bundles_[name].first_web] != kNoValue) == several && !place(name))
          return false;

    for (Value& value : values_)
      if (value.def && value.file == File::gpr)
        value.gpr = lives_[value.web].needs_register ? bundles_[value.bundle].gpr : kNoGpr;
    shader_.gpr_count = count_;
    return true;
  }

 private:
  struct Bundle {
    ValueId first_web = kNoValue;
    uint16_t gpr = kNoGpr;
  };

  // In order of their first write.
  std::vector<ValueId> collect_bundles() {
    std::vector<ValueId> order;
    next_web_.assign(values_.size(), kUnseen);
    const auto add = [&](ValueId value) {
      if (value == kNoValue || values_[value].file != File::gpr) return;
      const ValueId web = values_[value].web;
      if (!lives_[web].needs_register || next_web_[web] != kUnseen) return;
      Bundle& bundle = bundles_[values_[web].bundle];
      if (bundle.first_web == kNoValue) order.push_back(values_[web].bundle);
      next_web_[web] = std::exchange(bundle.first_web, web);
    };
    std::ranges::for_each(shader_.inputs, add);
    for (const Block* block : shader_.blocks)
      for (const Instr& instr : block->instrs) std::ranges::for_each(instr.dsts(), add);
    return order;
  }

  GprSet* row(unsigned channel) { return &busy_[size_t{channel} * lives_.positions()]; }

  GprSet busy_during(uint32_t unit, unsigned channel) {
    GprSet busy;
    const GprSet* sets = row(channel);
    for (const backend::Interval& range : lives_.ranges(unit))
      for (uint32_t position = range.begin; position < range.end; ++position)
        busy |= sets[position];
    return busy;
  }

  void occupy(uint32_t unit, unsigned channel, unsigned first, unsigned count) {
    const GprSet taken = GprSet::range(first, count);
    GprSet* sets = row(channel);
    for (const backend::Interval& range : lives_.ranges(unit))
      for (uint32_t position = range.begin; position < range.end; ++position)
        sets[position] |= taken;
    if (first < kFirstClauseTemp) count_ = std::max(count_, first + count);
  }

  GprSet busy_for(ValueId name) {
    GprSet busy;
    for (ValueId web = bundles_[name].first_web; web != kNoValue; web = next_web_[web])
      busy |= busy_during(web, values_[web].chan);
    return busy;
  }

  void take(ValueId name, unsigned gpr) {
    bundles_[name].gpr = gpr;
    for (ValueId web = bundles_[name].first_web; web != kNoValue; web = next_web_[web])
      occupy(web, values_[web].chan, gpr, 1);
  }

  bool place_array(unsigned index) {
    Array& array = shader_.arrays[index];
    const uint32_t unit = lives_.array_unit(index);
    const GprSet busy = busy_during(unit, array.chan);
    for (unsigned first = 0; first + array.size <= limit_; ++first) {
      if (busy.meets(GprSet::range(first, array.size))) continue;
      array.gpr = first;
      occupy(unit, array.chan, first, array.size);
      return true;
    }
    return false;
  }

  // Exports of consecutive registers to consecutive places make one burst.
  void place_exports() {
    unsigned next = 0;
    for (const Instr& instr : shader_.blocks.back()->instrs) {
      if (instr.kind != InstrKind::write || instr.cf->info().kind != CfKind::export_) continue;
      const auto source = std::ranges::find_if(instr.srcs(), &Operand::is_value);
      if (source == instr.srcs().end()) continue;
      const ValueId name = values_[source->id].bundle;
      if (bundles_[name].gpr == kNoGpr) {
        const unsigned gpr = busy_for(name).first_absent(next);
        if (gpr >= limit_) continue;
        take(name, gpr);
      }
      next = bundles_[name].gpr + 1;
    }
  }

  bool place(ValueId name) {
    if (bundles_[name].gpr != kNoGpr) return true;
    const GprSet busy = busy_for(name);
    const ValueId web = bundles_[name].first_web;
    unsigned gpr = kNumGprs;
    if (next_web_[web] == kNoValue && lives_[web].clause) gpr = busy.first_absent(kFirstClauseTemp);
    if (gpr == kNumGprs && (gpr = busy.first_absent(0)) >= limit_) return false;
    take(name, gpr);
    return true;
  }

  static constexpr ValueId kUnseen = kNoValue - 1;

  Shader& shader_;
  std::vector<Value>& values_;
  const Lives& lives_;
  uint32_t limit_;
  std::vector<GprSet> busy_;  // By channel, then position.
  std::vector<Bundle> bundles_;
  std::vector<ValueId> next_web_;  // In its bundle.
  uint32_t count_ = std::max(shader_.reserved_gprs, 1U);
};

}  // namespace

bool assign_registers(Shader& shader, const Lives& lives, uint32_t gpr_limit) {
  return Colouring(shader, lives, gpr_limit).run();
}

}  // namespace caprock::r600::sb
