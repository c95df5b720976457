#pragma once

#include "compiler/nir/builder.h"

// Components of a value by an index that need not be constant. One out of range reads some
// component and writes none.
namespace caprock::nir {

Def* extract_component(Builder& b, Def* vector, Def* index);
Def* insert_component(Builder& b, Def* vector, Def* scalar, Def* index);
Def* insert_component(Builder& b, Def* vector, Scalar scalar, uint64_t index);

// `choices[index]`, as a balanced tree of selects.
Def* select_by_index(Builder& b, std::span<Def* const> choices, Def* index);

// `value` cut or padded with `fill` to `count` components.
Def* resize_vector(Builder& b, Def* value, unsigned count, Def* fill = nullptr);

// The same bits in components of another size, lowest first. The total size must divide.
Def* bitcast_vector(Builder& b, Def* value, unsigned bit_size);

}  // namespace caprock::nir
