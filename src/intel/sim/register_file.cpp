#include "intel/sim/register_file.h"

#include <algorithm>

#include "util/bits.h"

namespace caprock::intel {
namespace {

// Conspicuous as an integer, a float and an address, for runs that do not follow poison.
constexpr uint8_t kUnwritten = 0xcd;

bool is_flag(unsigned address) { return address >= kFlagBase && address < kStateBase; }

}  // namespace

void RegisterFile::reset(const DeviceInfo& device) {
  std::fill_n(bytes_.begin(), device.grf_count * device.grf_bytes, kUnwritten);
  std::fill(bytes_.begin() + kAccumulatorBase, bytes_.begin() + kStateBase, kUnwritten);
  std::fill(bytes_.begin() + kStateBase, bytes_.end(), 0);
  poison_.fill(~uint64_t{0});
  clear_poison(kStateBase, kRegisterSpaceBytes);
  flag_poison_.fill(0xff);
  accumulator_high_.fill(0);
}

void RegisterFile::define_bytes(unsigned address, const void* source, unsigned size) {
  std::memcpy(&bytes_[address], source, size);
  clear_poison(address, address + size);
}

uint8_t RegisterFile::poison(unsigned address, unsigned size) const {
  unsigned poison = 0;
  if (is_flag(address)) {
    // Code may mask a partly written flag after copying it.
    for (unsigned i = 0; i < size; ++i)
      poison |= (flag_poison_[address - kFlagBase + i] == 0xff) << i;
    return poison;
  }
  const unsigned shift = address % 64;
  poison = poison_[address / 64] >> shift;
  if (shift + size > 64) poison |= poison_[address / 64 + 1] << (64 - shift);
  return poison & low_bits(size);
}

void RegisterFile::set_poison(unsigned address, unsigned size, uint8_t poison) {
  if (is_flag(address)) {
    for (unsigned i = 0; i < size; ++i) flag_poison_[address - kFlagBase + i] = -(poison >> i & 1);
    return;
  }
  const uint64_t mask = low_bits(size);
  const unsigned shift = address % 64;
  uint64_t* block = &poison_[address / 64];
  block[0] = (block[0] & ~(mask << shift)) | (poison & mask) << shift;
  if (shift + size > 64) {
    block[1] = (block[1] & ~(mask >> (64 - shift))) | (poison & mask) >> (64 - shift);
  }
}

void RegisterFile::clear_poison(unsigned begin, unsigned end) {
  while (begin < end) {
    const unsigned count = std::min(end - begin, 64 - begin % 64);
    poison_[begin / 64] &= ~(low_bits(count) << begin % 64);
    begin += count;
  }
}

uint32_t RegisterFile::flag_poison(unsigned flag) const {
  uint32_t poison = 0;
  std::memcpy(&poison, &flag_poison_[flag * 2], sizeof poison);
  return poison;
}

void RegisterFile::set_flags(unsigned flag, uint32_t mask, uint32_t values, uint32_t poison) {
  values = (flags(flag) & ~mask) | (values & mask);
  poison = (flag_poison(flag) & ~mask) | (poison & mask);
  std::memcpy(&bytes_[kFlagBase + flag * 2], &values, sizeof values);
  std::memcpy(&flag_poison_[flag * 2], &poison, sizeof poison);
}

}  // namespace caprock::intel
