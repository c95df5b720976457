#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace caprock {

// Bump allocation for what lives as long as one compile. Destructors never run.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void* allocate(size_t bytes, size_t alignment = alignof(std::max_align_t)) {
    const size_t padding = -reinterpret_cast<uintptr_t>(next_) & (alignment - 1);
    if (bytes + padding > static_cast<size_t>(end_ - next_)) return allocate_in_new_chunk(bytes);
    std::byte* start = next_ + padding;
    next_ = start + bytes;
    return start;
  }

  template <class T, class... Args>
  T* make(Args&&... args) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }

  template <class T>
  std::span<T> make_array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): arrays of pointers are wanted.
    T* items = static_cast<T*>(allocate(sizeof(T) * count, alignof(T)));
    std::uninitialized_value_construct_n(items, count);
    return {items, count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    T* copies = static_cast<T*>(allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), copies);
    return {copies, items.size()};
  }

  std::string_view copy(std::string_view text) {
    return {copy(std::span<const char>(text)).data(), text.size()};
  }

  size_t bytes_reserved() const { return reserved_; }

 private:
  struct alignas(std::max_align_t) Chunk {
    Chunk* previous;
  };

  void* allocate_in_new_chunk(size_t bytes);

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  Chunk* last_ = nullptr;
  size_t reserved_ = 0;
};

}  // namespace caprock
