#include "nouveau/codegen/select/bank_layout.h"

#include <algorithm>
#include <bit>

#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

constexpr uint32_t kUsualPushBytes = 256;
// An indexed read takes a signed offset of 16 bits.
constexpr uint32_t kDriverBytes = kBankBytes / 2;

}  // namespace

BankLayout::BankLayout(Chip chip, const nir::Shader& shader, bool for_cuda, LaunchState& launch)
    : shader_(shader),
      slots_(shader),
      launch_(launch),
      end_(parameter_offset(chip)),
      banks_(for_cuda                              ? 1
             : shader.info.stage == Stage::compute ? kComputeConstantBanks
                                                   : kConstantBanks) {}

const BankEntry* BankLayout::find(const BankEntry& wanted) const {
  for (const BankEntry& entry : launch_.constants)
    if (entry.content == wanted.content && entry.descriptor == wanted.descriptor &&
        entry.sampler == wanted.sampler && entry.bytes >= wanted.bytes)
      return &entry;
  return nullptr;
}

uint32_t BankLayout::append(BankEntry entry) {
  entry.offset = align_up(end_, entry.bytes > 4 ? 16U : 4U);
  if (entry.bytes > kDriverBytes - entry.offset)
    fail_unsupported("more than {} bytes of push constants and descriptors", kDriverBytes);
  end_ = entry.offset + entry.bytes;
  return launch_.constants.emplace_back(entry).offset;
}

uint32_t BankLayout::place(const BankEntry& entry) {
  const BankEntry* known = find(entry);
  return known ? known->offset : append(entry);
}

uint32_t BankLayout::driver_value(Content content, uint32_t bytes) {
  BankEntry entry{.content = content, .bytes = bytes};
  if (content != Content::workgroup_count) return place(entry);
  entry.offset = kWorkgroupCountOffset;
  if (!find(entry)) launch_.constants.push_back(entry);
  return entry.offset;
}

uint32_t BankLayout::push_constants(uint64_t bytes) {
  const uint64_t rounded = std::bit_ceil(std::clamp<uint64_t>(bytes, kUsualPushBytes, kBankBytes));
  return place({.content = Content::push_constants, .bytes = static_cast<uint32_t>(rounded)});
}

uint32_t BankLayout::stack_pointer() {
  launch_.constants.push_back({.content = Content::stack_pointer, .offset = kStackPointerOffset});
  return kStackPointerOffset;
}

uint32_t BankLayout::buffer(DescriptorTable table, uint32_t slot) {
  return place({.content = Content::buffer,
                .bytes = kBufferEntryBytes,
                .descriptor = slots_.at(table, slot)});
}

uint32_t BankLayout::handle(DescriptorTable table, uint32_t slot, std::optional<uint32_t> sampler) {
  BankEntry entry{.content = Content::handle};
  (table == DescriptorTable::sampler ? entry.sampler : entry.descriptor) = slots_.at(table, slot);
  if (sampler) entry.sampler = slots_.at(DescriptorTable::sampler, *sampler);
  return place(entry);
}

uint32_t BankLayout::whole_table(DescriptorTable table) {
  uint32_t& first = tables_[static_cast<int>(table)];
  if (first) return first;
  const bool holds_buffers = table == DescriptorTable::ubo || table == DescriptorTable::ssbo;
  for (DescriptorId id : slots_.all(table)) {
    BankEntry entry{.content = holds_buffers ? Content::buffer : Content::handle,
                    .bytes = holds_buffers ? kBufferEntryBytes : 4,
                    .required = false};
    (table == DescriptorTable::sampler ? entry.sampler : entry.descriptor) = id;
    const uint32_t offset = append(entry);
    if (!first) first = offset;
  }
  return first;
}

std::optional<uint32_t> BankLayout::own_bank(BankEntry entry) {
  if (const BankEntry* known = find(entry)) return known->bank;
  if (next_bank_ == banks_) return std::nullopt;
  entry.bank = next_bank_++;
  return launch_.constants.emplace_back(entry).bank;
}

std::optional<uint32_t> BankLayout::uniform_buffer_bank(uint32_t slot) {
  return own_bank({.content = Content::uniform_buffer,
                   .bytes = kBankBytes,
                   .descriptor = slots_.at(DescriptorTable::ubo, slot)});
}

std::optional<uint32_t> BankLayout::constant_data_bank() {
  if (shader_.constant_data.size() > kBankBytes) return std::nullopt;
  return own_bank({.content = Content::constant_data, .bytes = kBankBytes});
}

}  // namespace caprock::nouveau
