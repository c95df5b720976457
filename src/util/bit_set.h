#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "util/bits.h"

namespace caprock {

// A dense set of small integers.
class BitSet {
 public:
  BitSet() = default;
  explicit BitSet(size_t size) : words_(div_round_up(size, 64)) {}

  void resize(size_t size) { words_.resize(div_round_up(size, 64)); }
  bool test(size_t i) const { return words_[i / 64] >> (i % 64) & 1; }
  void set(size_t i) { words_[i / 64] |= uint64_t{1} << (i % 64); }
  void reset(size_t i) { words_[i / 64] &= ~(uint64_t{1} << (i % 64)); }
  void clear() { std::fill(words_.begin(), words_.end(), 0); }

  // Returns whether `i` is new.
  bool insert(size_t i) {
    const bool absent = !test(i);
    set(i);
    return absent;
  }

  // Returns whether the set grew.
  bool merge(const BitSet& other) {
    uint64_t added = 0;
    for (size_t w = 0; w < words_.size(); ++w) {
      added |= other.words_[w] & ~words_[w];
      words_[w] |= other.words_[w];
    }
    return added != 0;
  }

  size_t count() const {
    size_t total = 0;
    for (uint64_t word : words_) total += std::popcount(word);
    return total;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t w = 0; w < words_.size(); ++w)
      for (unsigned bit : set_bits(words_[w])) visit(static_cast<uint32_t>(w * 64 + bit));
  }

  bool operator==(const BitSet&) const = default;

 private:
  std::vector<uint64_t> words_;
};

}  // namespace caprock
