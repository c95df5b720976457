#include "gallium/drivers/r600/sb/from_nir/bindings.h"

#include <algorithm>

#include "util/diagnostic.h"

namespace caprock::r600::sb {
namespace {

constexpr uint32_t kScalarBuffer = 0;
constexpr uint32_t kSamplePositionBuffer = 1;
constexpr uint32_t kMaxSamples = 16;

static_assert(static_cast<unsigned>(Space::push_constants) == nir::kDescriptorTables);

nir::DescriptorTable table_of(Space space) { return static_cast<nir::DescriptorTable>(space); }

}  // namespace

SlotRange Bindings::rest_of_array(Space space, uint32_t first) const {
  const std::span<const DescriptorId> all = descriptors_.all(table_of(space));
  uint32_t end = first + 1;
  while (end < all.size() && all[end].element > 0) ++end;
  return {space, first, end - first};
}

SlotRange Bindings::whole_table(Space space) const {
  return {space, 0, static_cast<uint32_t>(descriptors_.all(table_of(space)).size())};
}

TableSlot Bindings::describe(Space space, uint32_t slot) const {
  switch (space) {
    case Space::push_constants: return {.source = SlotSource::push_constants};
    case Space::constant_data: return {.source = SlotSource::constant_data};
    case Space::driver_buffer: return {.source = SlotSource::driver_buffer, .index = slot};
    case Space::rat_return: return {.source = SlotSource::rat_return, .index = slot, .stride = 16};
    default: return {.descriptor = descriptors_.at(table_of(space), slot)};
  }
}

std::optional<uint32_t> Bindings::map(std::vector<TableSlot>& table, uint32_t capacity,
                                      const SlotRange& range) {
  for (const Mapped& mapped : mapped_) {
    const uint32_t offset = range.first - mapped.range.first;
    if (mapped.table == &table && mapped.range.space == range.space &&
        offset < mapped.range.count && range.count <= mapped.range.count - offset)
      return mapped.entry + offset;
  }
  if (range.count > capacity - table.size()) return std::nullopt;
  mapped_.push_back({&table, range, static_cast<uint32_t>(table.size())});
  for (uint32_t i = 0; i < range.count; ++i) {
    table.push_back(describe(range.space, range.first + i));
    table.back().slot = table.size() - 1;
  }
  return mapped_.back().entry;
}

std::optional<uint32_t> Bindings::constant_buffer(Space space, uint32_t slot) {
  // One bank is kept for the driver's constants.
  const bool may_take_last = space == Space::driver_buffer || has_driver_bank_;
  has_driver_bank_ |= space == Space::driver_buffer;
  return map(launch_.constant_buffers, kNumConstantBuffers - !may_take_last, {space, slot});
}

uint32_t Bindings::resource(const SlotRange& range) {
  if (const auto entry = map(launch_.resources, kNumResources, range)) return *entry;
  fail_unsupported("more than {} textures and buffers to read in one shader", kNumResources);
}

uint32_t Bindings::sampler(const SlotRange& range) {
  if (const auto entry = map(launch_.samplers, kNumSamplers, range)) return *entry;
  fail_unsupported("more than {} samplers in one shader", kNumSamplers);
}

uint32_t Bindings::rat(const SlotRange& range) {
  // A pixel shader's colour buffers take the first.
  if (launch_.rats.empty() && shader_.info.stage == Stage::fragment) first_rat_ = colour_buffers();
  if (const auto entry = map(launch_.rats, kNumRats - first_rat_, range)) {
    for (uint32_t i = *entry; i < *entry + range.count; ++i) {
      launch_.rats[i].slot = first_rat_ + i;
      if (range.space == Space::ssbo) launch_.rats[i].stride = kBufferRatStride;
    }
    return first_rat_ + *entry;
  }
  fail_unsupported(
      "more than {} colour attachments, written buffers and storage images in one shader",
      kNumRats);
}

uint32_t Bindings::colour_buffers() const {
  uint32_t count = 1;
  for (const nir::Instr& instr : shader_.entry->body.last_block()->instrs) {
    const auto* store = instr.as<nir::Intrinsic>();
    if (!store || store->op != nir::IntrinsicOp::store_output) continue;
    if (store->base() - kFragResultData0 < kMaxColorAttachments)
      count = std::max(count, store->base() - kFragResultData0 + 1);
  }
  return count;
}

Operand Bindings::driver_constant(DriverValue value, uint32_t index) {
  const uint32_t bank = *constant_buffer(Space::driver_buffer, kScalarBuffer);
  uint32_t dword = 0;
  for (const DriverConstant& constant : launch_.driver_constants) {
    if (constant.buffer != kScalarBuffer) continue;
    if (constant.value == value && constant.index == index)
      return Operand::kcache(bank, constant.dword);
    ++dword;
  }
  launch_.driver_constants.push_back({kScalarBuffer, dword, value, index});
  return Operand::kcache(bank, dword);
}

uint32_t Bindings::sample_positions() {
  const size_t known = launch_.resources.size();
  const uint32_t entry = resource({Space::driver_buffer, kSamplePositionBuffer});
  if (entry < known) return entry;
  launch_.resources[entry].stride = 8;
  for (uint32_t dword = 0; dword < 2 * kMaxSamples; ++dword)
    launch_.driver_constants.push_back(
        {kSamplePositionBuffer, dword, DriverValue::sample_position, dword});
  return entry;
}

}  // namespace caprock::r600::sb
