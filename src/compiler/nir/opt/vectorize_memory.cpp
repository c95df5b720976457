// Merges loads, or stores, of neighbouring addresses within a block. A merged load stands where its
// first part did, and a merged store where its last part did.

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/memory_access.h"
#include "compiler/nir/opt/opt.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

// How many accesses wait for a neighbour, which keeps the pass linear.
constexpr size_t kWindow = 64;
constexpr int64_t kMaxVectorComponents = 4;

struct Pending : MemoryAccess {
  uint32_t position;
};

using Run = std::span<const Pending>;

bool same_kind(const MemoryAccess& a, const MemoryAccess& b) {
  return a.instr->op == b.instr->op && a.data().bit_size == b.data().bit_size && a.base == b.base &&
         (!a.instr->has(Index::access) || a.instr->access() == b.instr->access());
}

// Parts narrower than a word merge into whole, aligned words.
unsigned merged_bit_size(const MemoryAccess& first) {
  return std::max<unsigned>(first.data().bit_size, 32);
}

Def* field_of(Builder& b, Def* words, int64_t byte, unsigned bit_size) {
  const Scalar word{words, static_cast<uint8_t>(byte / (words->bit_size / 8))};
  if (bit_size == words->bit_size) return b.channel(word);
  if (bit_size == 16)
    return b.scalar_alu(byte % 4 ? Op::unpack_32_2x16_split_y : Op::unpack_32_2x16_split_x, {word});
  return b.u2u8(b.ushr_imm(b.channel(word), byte % 4 * 8));
}

// A copy of `place` that starts where `first` does.
Intrinsic* widen(Builder& b, const Pending& place, const Pending& first, unsigned components) {
  std::array<Def*, kMaxIntrinsicSrcs> srcs{};
  for (uint32_t i = 0; i < place.instr->num_srcs; ++i) srcs[i] = place.instr->src[i].def;
  Intrinsic* merged = b.intrinsic(place.instr->op, {srcs.data(), place.instr->num_srcs}, components,
                                  merged_bit_size(first));
  merged->const_index = place.instr->const_index;
  shift_address(*merged, first.offset - place.offset);
  merged->set_align_mul(first.instr->align_mul());
  merged->set_align_offset(first.instr->align_offset());
  return merged;
}

void merge_loads(Run run, int64_t bytes) {
  const Pending& place = *std::ranges::min_element(run, {}, &Pending::position);
  Builder b(*place.instr);
  Intrinsic* merged = widen(b, place, run[0], bytes * 8 / merged_bit_size(run[0]));
  for (const Pending& part : run) {
    if (merged->has(Index::range)) {
      const uint64_t reach = uint64_t{part.instr->base()} + part.instr->range();
      if (reach > uint64_t{merged->base()} + merged->range())
        merged->set_range(std::min<uint64_t>(reach - merged->base(), UINT32_MAX));
    }
    b = Builder(*part.instr);
    std::array<Def*, kMaxComponents> components{};
    for (unsigned c = 0; c < part.instr->num_components; ++c)
      components[c] = field_of(b, merged, part.offset - run[0].offset + c * part.component_bytes(),
                               part.instr->bit_size);
    part.instr->replace_with(b.vec(std::span(components.data(), part.instr->num_components)));
  }
}

void merge_stores(Run run) {
  const Pending& place = *std::ranges::max_element(run, {}, &Pending::position);
  Builder b(*place.instr);
  std::array<Scalar, kMaxComponents> parts;
  size_t count = 0;
  for (const Pending& part : run)
    for (uint8_t c = 0; c < part.data().num_components; ++c) parts[count++] = {&part.data(), c};
  if (const size_t per_word = 32 / run[0].data().bit_size; per_word > 1) {
    count /= per_word;
    const Op pack = per_word == 2 ? Op::pack_32_2x16_split : Op::pack_32_4x8_split;
    for (size_t i = 0; i < count; ++i)
      parts[i] = {b.scalar_alu(pack, {&parts[i * per_word], per_word})};
  }
  Def* value = b.vec(std::span(parts.data(), count));
  Intrinsic* merged = widen(b, place, run[0], 0);
  merged->src[0].set(value);
  merged->set_write_mask(low_bits(count));
  for (const Pending& part : run) part.instr->remove();
}

class Vectorizer {
 public:
  explicit Vectorizer(const OptSettings& settings) : settings_(settings) {}

  void visit(Block& block) {
    for (Instr& instr : block.instrs)
      if (instr.kind == InstrKind::intrinsic || instr.kind == InstrKind::call) visit(instr);
    close([](const Pending&) { return true; });
  }

  bool progress = false;

 private:
  void visit(Instr& instr) {
    if (is_at_constant_uniform_address(instr)) return;
    const std::optional<MemoryAccess> access = as_memory_access(instr);
    const Spaces written = spaces_written(instr);
    const Spaces observed = spaces_observed(instr);
    // Ending the invocation may be all that keeps a later load in bounds.
    if (observed == Spaces::all) return close([](const Pending&) { return true; });
    // Later loads move up past this instruction, and earlier stores down.
    if (observed != Spaces::none) {
      close([&](const Pending& open) {
        if (!has_any(open.space, open.is_store ? observed : written)) return false;
        return !access || may_overlap(open, *access) ||
               (!open.is_store && open.base == access->base);
      });
    }
    if (!access || !is_mergeable(*access)) return;
    if (open_.size() == kWindow) close([](const Pending&) { return true; });
    // Closing may have replaced the loads that the address is computed from.
    open_.push_back({*as_memory_access(instr), position_++});
  }

  // Back ends read these as operands, and gather them themselves where they cannot.
  static bool is_at_constant_uniform_address(const Instr& instr) {
    const auto* load = instr.as<Intrinsic>();
    return load && load->info().can_reorder && load->num_srcs &&
           const_value(load->srcs().back().def);
  }

  bool is_mergeable(const MemoryAccess& access) const {
    if (settings_.robust && access.base.has_slot()) return false;
    return !access.is_store || access.instr->write_mask() == low_bits(access.data().num_components);
  }

  // Merges what it can of each group that has a member for which `must_close` holds.
  template <class Predicate>
  void close(Predicate must_close) {
    for (auto next = std::ranges::find_if(open_, must_close); next != open_.end();
         next = std::ranges::find_if(open_, must_close)) {
      const Pending member = *next;
      group_.clear();
      std::erase_if(open_, [&](const Pending& open) {
        if (same_kind(open, member)) group_.push_back(open);
        return same_kind(open, member);
      });
      std::ranges::sort(group_, {},
                        [](const Pending& p) { return std::tie(p.offset, p.position); });
      for (Run rest = group_; rest.size() > 1;) rest = rest.subspan(merge_front(rest));
    }
  }

  // Returns how many accesses it is done with.
  size_t merge_front(Run sorted) {
    const Pending& first = sorted[0];
    const int64_t unit = merged_bit_size(first) / 8;
    if (first.component_bytes() < unit && first.instr->alignment() < unit) return 1;
    const int64_t limit =
        std::min<int64_t>(settings_.options.max_vector_access_bytes, unit * kMaxVectorComponents);
    size_t count = 1;
    int64_t bytes = 0;
    int64_t end = first.end();
    for (size_t i = 1; i < sorted.size() && sorted[i].offset <= end; ++i) {
      end = std::max(end, sorted[i].end());
      if (end - first.offset > limit || (sorted[i].offset - first.offset) % first.component_bytes())
        break;
      if ((end - first.offset) % unit) continue;
      count = i + 1;
      bytes = end - first.offset;
    }
    if (count == 1) return 1;
    if (first.is_store)
      merge_stores(sorted.first(count));
    else
      merge_loads(sorted.first(count), bytes);
    progress = true;
    return count;
  }

  const OptSettings& settings_;
  std::vector<Pending> open_;
  std::vector<Pending> group_;
  uint32_t position_ = 0;
};

}  // namespace

bool vectorize_memory(Function& function, const OptSettings& settings) {
  Vectorizer vectorizer(settings);
  for (Block& block : function.blocks()) vectorizer.visit(block);
  return vectorizer.progress;
}

}  // namespace caprock::nir
