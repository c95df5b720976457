// Cuts loads and stores into what hardware does at once: up to four aligned 32-bit words (more for
// uniform data at a constant address), or one aligned 8-bit or 16-bit value.

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"
#include "util/bits.h"
#include "util/small_vector.h"

namespace caprock::nir {
namespace {

using enum IntrinsicOp;

// A scalar of at most 32 bits, and where its bytes lie from the access's address.
struct Piece {
  Scalar value;
  int offset;

  int size() const { return value.def->bit_size / 8; }
};

// The `size` bytes at `offset`, from pieces that cover them.
Scalar join_bytes(Builder& b, std::span<const Piece> pieces, int offset, int size) {
  if (size == 8)
    return {b.scalar_alu(Op::pack_64_2x32_split,
                         {join_bytes(b, pieces, offset, 4), join_bytes(b, pieces, offset + 4, 4)})};
  Def* word = nullptr;
  for (const Piece& piece : pieces) {
    if (piece.offset == offset && piece.size() == size) return piece.value;
    if (piece.offset >= offset + size || piece.offset + piece.size() <= offset) continue;
    Def* part = piece.size() == 4 ? b.channel(piece.value) : b.scalar_alu(Op::u2u32, {piece.value});
    part = piece.offset < offset ? b.ushr_imm(part, 8 * (offset - piece.offset))
                                 : b.ishl_imm(part, 8 * (piece.offset - offset));
    word = word ? b.ior(word, part) : part;
  }
  return {size == 4 ? word : size == 2 ? b.u2u16(word) : b.u2u8(word)};
}

struct Chunk {
  unsigned components;
  unsigned bit_size;

  unsigned size() const { return components * bit_size / 8; }
};

class AccessSplitter {
 public:
  AccessSplitter(Intrinsic& access, const CompilerOptions& options)
      : access_(access),
        options_(options),
        value_(access.has_def() ? access : *access.src[0].def),
        address_(access.src[access.num_srcs - 1].def),
        size_(value_.num_components * value_.bit_size / 8),
        is_uniform_(access.op == load_ubo || access.op == load_push_constant ||
                    access.op == load_constant) {}

  bool run() {
    const Chunk first = chunk_at(0, size_);
    const bool is_whole =
        access_.has_def() || access_.write_mask() == low_bits(value_.num_components);
    if (is_whole && first.components == value_.num_components &&
        first.bit_size == value_.bit_size && (!is_uniform_ || first.bit_size == 32))
      return false;
    Builder b(access_);
    if (access_.has_def())
      access_.replace_uses(load(b));
    else
      store(b);
    access_.remove();
    return true;
  }

 private:
  uint32_t alignment_at(int offset) const {
    const uint32_t rest = (access_.align_offset() + offset) % access_.align_mul();
    return rest ? rest & -rest : access_.align_mul();
  }

  Chunk chunk_at(int offset, unsigned bytes) const {
    const uint32_t alignment = alignment_at(offset);
    if (alignment < 4 || bytes < 4) return {1, alignment >= 2 && bytes >= 2 ? 16U : 8U};
    const bool is_block = is_uniform_ && const_value(address_);
    unsigned words = std::min(bytes, is_block ? options_.max_uniform_load_bytes : 16) / 4;
    if (options_.align_vector_accesses && !is_uniform_)
      words = std::bit_floor(std::min(words, alignment / 4));
    return {words > 4 ? std::bit_floor(words) : words, 32};
  }

  Intrinsic* emit(Builder& b, Def* address, int offset, Chunk chunk, Def* stored = nullptr) const {
    const bool uses_base =
        access_.has(Index::base) && static_cast<int>(access_.base()) + offset >= 0;
    InlineVector<Def*, kMaxIntrinsicSrcs> srcs;
    for (const Src& src : access_.srcs()) srcs.push_back(src.def);
    if (stored) srcs[0] = stored;
    srcs.back() = uses_base ? address : b.iadd_imm(address, offset);
    Intrinsic* part = b.intrinsic(access_.op, srcs, chunk.components, chunk.bit_size);
    part->const_index = access_.const_index;
    part->set_align_offset((access_.align_offset() + offset) % access_.align_mul());
    if (uses_base) part->set_base(access_.base() + offset);
    if (uses_base && part->has(Index::range))
      part->set_range(align_up(std::max<int>(access_.range() - offset, chunk.size()), 4));
    if (stored) part->set_write_mask(low_bits(chunk.components));
    return part;
  }

  // Uniform data is read in words, so a value whose place in its word is not known is shifted down.
  Def* load_from_word(Builder& b, int offset, unsigned bit_size) const {
    const uint32_t base = access_.has(Index::base) ? access_.base() : 0;
    Def* place = b.iadd_imm(address_, offset + base % 4);
    Intrinsic* word = emit(b, b.iand_imm(place, ~3U), 0, {1, 32});
    word->set_align_mul(4);
    word->set_align_offset(0);
    if (word->has(Index::base)) {
      word->set_base(base - base % 4);
      word->set_range(align_up(access_.range() + base % 4, 4));
    }
    Def* shifted = b.ushr(word, b.ishl_imm(place, 3));
    return bit_size == 16 ? b.u2u16(shifted) : b.u2u8(shifted);
  }

  Def* load(Builder& b) const {
    int offset = 0;
    int end = size_;
    if (is_uniform_ && access_.align_mul() >= 4) {
      offset = -static_cast<int>(access_.align_offset() % 4);
      end = offset + align_up(end - offset, 4);
    }
    std::vector<Piece> pieces;
    while (offset < end) {
      const Chunk chunk = chunk_at(offset, end - offset);
      Def* loaded = is_uniform_ && chunk.bit_size < 32 ? load_from_word(b, offset, chunk.bit_size)
                                                       : emit(b, address_, offset, chunk);
      for (uint8_t i = 0; i < chunk.components; ++i)
        pieces.push_back({{loaded, i}, offset + 4 * i});
      offset += chunk.size();
    }
    std::array<Scalar, kMaxComponents> components;
    const int size = value_.bit_size / 8;
    for (int i = 0; i < value_.num_components; ++i)
      components[i] = join_bytes(b, pieces, i * size, size);
    return b.vec({components.data(), value_.num_components});
  }

  void store(Builder& b) const {
    const int size = value_.bit_size / 8;
    std::vector<Piece> pieces;
    for (const unsigned i : set_bits(access_.write_mask())) {
      const Scalar component{&value_, static_cast<uint8_t>(i)};
      const int offset = i * size;
      if (size < 8) {
        pieces.push_back({component, offset});
        continue;
      }
      pieces.push_back({{b.scalar_alu(Op::unpack_64_2x32_split_x, {component})}, offset});
      pieces.push_back({{b.scalar_alu(Op::unpack_64_2x32_split_y, {component})}, offset + 4});
    }
    for (uint32_t mask = access_.write_mask(); mask;) {
      const int first = std::countr_zero(mask);
      const int end = first + std::countr_one(mask >> first);
      mask &= ~low_bits(end);
      for (int offset = first * size; offset < end * size;) {
        const Chunk chunk = chunk_at(offset, end * size - offset);
        InlineVector<Scalar, 4> parts;
        for (unsigned i = 0; i < chunk.components; ++i)
          parts.push_back(join_bytes(b, pieces, offset + 4 * i, chunk.bit_size / 8));
        emit(b, address_, offset, chunk, b.vec(parts));
        offset += chunk.size();
      }
    }
  }

  Intrinsic& access_;
  const CompilerOptions& options_;
  Def& value_;
  Def* address_;
  unsigned size_;
  bool is_uniform_;
};

}  // namespace

bool lower_access_sizes(Shader& shader, const CompilerOptions& options) {
  return rewrite_each<Intrinsic>(shader, [&](Intrinsic& access) {
    return access.has(Index::align_mul) && AccessSplitter(access, options).run();
  });
}

}  // namespace caprock::nir
