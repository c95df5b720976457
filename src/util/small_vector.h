#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "util/arena.h"

namespace caprock {

// At most `Capacity` items, stored inline.
template <class T, size_t Capacity>
class InlineVector {
 public:
  constexpr InlineVector() = default;
  constexpr InlineVector(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }

  constexpr void push_back(const T& item) {
    assert(size_ < Capacity);
    items_[size_++] = item;
  }
  constexpr void pop_back() { --size_; }
  constexpr void clear() { size_ = 0; }
  constexpr void resize(size_t size, const T& fill = {}) {
    while (size_ < size) push_back(fill);
    size_ = size;
  }

  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr bool full() const { return size_ == Capacity; }
  constexpr T* data() { return items_.data(); }
  constexpr const T* data() const { return items_.data(); }
  constexpr T* begin() { return data(); }
  constexpr T* end() { return data() + size_; }
  constexpr const T* begin() const { return data(); }
  constexpr const T* end() const { return data() + size_; }
  constexpr T& back() { return items_[size_ - 1]; }
  constexpr T& operator[](size_t i) { return items_[i]; }
  constexpr const T& operator[](size_t i) const { return items_[i]; }

 private:
  std::array<T, Capacity> items_{};
  uint32_t size_ = 0;
};

// A growable array for objects that live in an arena. Copies share their storage.
template <class T>
class ArenaVector {
 public:
  void push_back(Arena& arena, const T& item) {
    if (size_ == capacity_) {
      capacity_ = std::max(2U, capacity_ * 2);
      T* grown = arena.make_array<T>(capacity_).data();
      std::copy_n(items_, size_, grown);
      items_ = grown;
    }
    items_[size_++] = item;
  }
  void erase(const T& item) { size_ = std::remove(begin(), end(), item) - begin(); }
  void clear() { size_ = 0; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return items_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& operator[](size_t i) const { return items_[i]; }

 private:
  T* items_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace caprock
