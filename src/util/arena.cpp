#include "util/arena.h"

#include <algorithm>
#include <new>

namespace caprock {

Arena::~Arena() {
  while (last_) ::operator delete(std::exchange(last_, last_->previous));
}

void* Arena::allocate_in_new_chunk(size_t bytes) {
  // Chunks stay under malloc's mmap threshold, so one compile reuses the pages of the last.
  constexpr size_t kChunkBytes = 60 * 1024;
  const size_t capacity = std::max(bytes, kChunkBytes);
  last_ = new (::operator new(sizeof(Chunk) + capacity)) Chunk{last_};
  reserved_ += capacity;
  auto* start = reinterpret_cast<std::byte*>(last_ + 1);
  if (bytes < kChunkBytes) {
    next_ = start + bytes;
    end_ = start + capacity;
  }
  return start;
}

}  // namespace caprock
