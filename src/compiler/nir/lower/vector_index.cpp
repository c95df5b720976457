#include "compiler/nir/lower/vector_index.h"

#include <algorithm>
#include <array>
#include <vector>

namespace caprock::nir {

Def* extract_component(Builder& b, Def* vector, Def* index) {
  if (const auto constant = const_value(index))
    return b.channel(vector, *constant < vector->num_components ? *constant : 0);
  std::array<Def*, kMaxComponents> components;
  for (unsigned i = 0; i < vector->num_components; ++i) components[i] = b.channel(vector, i);
  return select_by_index(b, {components.data(), vector->num_components}, index);
}

Def* insert_component(Builder& b, Def* vector, Scalar scalar, uint64_t index) {
  std::array<Scalar, kMaxComponents> components;
  for (uint8_t i = 0; i < vector->num_components; ++i)
    components[i] = i == index ? scalar : Scalar{vector, i};
  return b.vec({components.data(), vector->num_components});
}

Def* insert_component(Builder& b, Def* vector, Def* scalar, Def* index) {
  if (const auto constant = const_value(index))
    return insert_component(b, vector, Scalar{scalar}, *constant);
  constexpr uint64_t kPositions[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Def* positions = b.imm({kPositions, vector->num_components}, index->bit_size);
  return b.bcsel(b.ieq(index, positions), scalar, vector);
}

// Each level tests one bit, so that n choices cost log n tests.
Def* select_by_index(Builder& b, std::span<Def* const> choices, Def* index) {
  std::vector<Def*> level(choices.begin(), choices.end());
  for (uint64_t bit = 1; level.size() > 1; bit *= 2) {
    Def* odd = b.ine_imm(level.size() == 2 && bit == 1 ? index : b.iand_imm(index, bit), 0);
    size_t kept = 0;
    for (size_t i = 0; i < level.size(); i += 2)
      level[kept++] = i + 1 < level.size() ? b.bcsel(odd, level[i + 1], level[i]) : level[i];
    level.resize(kept);
  }
  return level[0];
}

Def* resize_vector(Builder& b, Def* value, unsigned count, Def* fill) {
  if (count <= value->num_components) return b.channels(value, 0, count);
  if (!fill) fill = b.undef(1, value->bit_size);
  std::array<Scalar, kMaxComponents> components;
  for (uint8_t i = 0; i < static_cast<uint8_t>(count); ++i)
    components[i] = i < value->num_components ? Scalar{value, i} : Scalar{fill};
  return b.vec({components.data(), count});
}

Def* bitcast_vector(Builder& b, Def* value, unsigned bit_size) {
  if (value->bit_size == bit_size) return value;
  if (value->bit_size != 32 && bit_size != 32 &&
      std::max<unsigned>(value->bit_size, bit_size) == 64)
    return bitcast_vector(b, bitcast_vector(b, value, 32), bit_size);

  const auto resize = [&](Scalar part) {
    const AluType to{BaseType::uint, static_cast<uint8_t>(bit_size)};
    return b.scalar_alu(conversion_op({BaseType::uint, part.def->bit_size}, to), {part});
  };
  const unsigned from = value->bit_size;
  const unsigned count = value->num_components * from / bit_size;
  std::array<Def*, kMaxComponents> results;
  for (unsigned i = 0; i < count; ++i) {
    const Scalar first{value, static_cast<uint8_t>(i * bit_size / from)};
    const auto following = [&](unsigned n) {
      return Scalar{value, static_cast<uint8_t>(first.comp + n)};
    };
    if (from == 64) {
      results[i] =
          b.scalar_alu(i % 2 ? Op::unpack_64_2x32_split_y : Op::unpack_64_2x32_split_x, {first});
    } else if (bit_size == 64) {
      results[i] = b.scalar_alu(Op::pack_64_2x32_split, {first, following(1)});
    } else if (from > bit_size) {
      results[i] = resize({b.ushr_imm(b.channel(first), i * bit_size % from)});
    } else {
      results[i] = resize(first);
      for (unsigned n = 1; n < bit_size / from; ++n)
        results[i] = b.ior(results[i], b.ishl_imm(resize(following(n)), n * from));
    }
  }
  return b.vec({results.data(), count});
}

}  // namespace caprock::nir
