// Matrices, as their columns.

#include <array>

#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"
#include "util/small_vector.h"

namespace caprock::spirv {
namespace {

using nir::Builder;
using nir::Scalar;
using spv::Op;

using Columns = InlineVector<Def*, 4>;

Columns columns_of(Translator& t, const Value& matrix) {
  if (matrix.type->kind != TypeKind::matrix) fail_bad_input("an operand is not a matrix");
  Columns columns;
  for (uint32_t i = 0; i < matrix.type->length; ++i) columns.push_back(t.def(t.part(matrix, i)));
  return columns;
}

template <class MakeColumn>
Value make_matrix(Translator& t, const Type& type, MakeColumn make_column) {
  return t.make_composite(type,
                          [&](uint32_t i) { return Value::of(type.part(i), make_column(i)); });
}

Def* times_component(Builder& b, Def* vector, Def* factors, unsigned component) {
  Def* product = b.fmul(vector, factors);
  product->num_components = vector->num_components;
  product->parent().src[1].swizzle = nir::Swizzle::splat(component);
  return product;
}

// From the last column down: the last factor is often 1, and the others then fuse with their sums.
Def* matrix_times_vector(Builder& b, const Columns& matrix, Def* vector) {
  Def* sum = nullptr;
  for (size_t i = matrix.size(); i-- > 0;) {
    Def* product = times_component(b, matrix[i], vector, i);
    sum = sum ? b.fadd(product, sum) : product;
  }
  return sum;
}

Def* vector_times_matrix(Builder& b, Def* vector, const Columns& matrix) {
  Columns dots;
  for (Def* column : matrix) dots.push_back(dot(b, vector, column));
  return b.vec(dots);
}

Def* row_of(Builder& b, const Columns& matrix, uint8_t row) {
  InlineVector<Scalar, 4> components;
  for (Def* column : matrix) components.push_back({column, row});
  return b.vec(components);
}

// Determinants of square parts of a matrix, each computed once. Bit masks name rows and columns.
class Minors {
 public:
  Minors(Builder& b, const Columns& matrix) : b_(b), matrix_(matrix) {
    if (matrix.size() != matrix[0]->num_components) fail_bad_input("a matrix is not square");
  }

  Def* whole() { return minor(all(), all()).def; }

  Def* cofactor(unsigned column, unsigned row) {
    Def* value = b_.channel(minor(all() & ~(1U << column), all() & ~(1U << row)));
    return (column + row) % 2 ? b_.fneg(value) : value;
  }

 private:
  unsigned all() const { return (1U << matrix_.size()) - 1; }

  Scalar minor(unsigned columns, unsigned rows) {
    Def* column = matrix_[__builtin_ctz(columns)];
    const unsigned other_columns = columns & (columns - 1);
    if (!other_columns) return {column, static_cast<uint8_t>(__builtin_ctz(rows))};
    Def*& sum = known_[columns][rows];
    if (sum) return {sum};
    bool subtract = false;
    for (uint8_t row = 0; row < matrix_.size(); ++row) {
      if (!(rows >> row & 1)) continue;
      Def* term =
          b_.scalar_alu(nir::Op::fmul, {{column, row}, minor(other_columns, rows & ~(1U << row))});
      sum = !sum ? term : subtract ? b_.fsub(sum, term) : b_.fadd(sum, term);
      subtract = !subtract;
    }
    return {sum};
  }

  Builder& b_;
  Columns matrix_;
  std::array<std::array<Def*, 16>, 16> known_{};
};

}  // namespace

Def* determinant(Translator& t, const Value& matrix) {
  return Minors(t.b, columns_of(t, matrix)).whole();
}

Value inverse(Translator& t, const Value& matrix) {
  Minors minors(t.b, columns_of(t, matrix));
  Def* scale = t.b.frcp(minors.whole());
  return make_matrix(t, *matrix.type, [&](uint32_t column) {
    Columns cofactors;
    for (uint32_t row = 0; row < matrix.type->length; ++row)
      cofactors.push_back(minors.cofactor(row, column));
    return t.b.fmul(t.b.vec(cofactors), scale);
  });
}

bool translate_matrix(Translator& t, Instruction inst) {
  Builder& b = t.b;
  const auto matrix = [&](uint32_t word) { return columns_of(t, t.value(inst[word])); };
  const auto set_columns = [&](auto make_column) {
    t.set(inst, make_matrix(t, t.type(inst[1]), make_column));
  };
  switch (inst.op()) {
    case Op::OpMatrixTimesVector: {
      const Columns m = matrix(3);
      t.set(inst, matrix_times_vector(b, m, t.def(inst[4])));
      break;
    }
    case Op::OpVectorTimesMatrix: {
      const Columns m = matrix(4);
      t.set(inst, vector_times_matrix(b, t.def(inst[3]), m));
      break;
    }
    case Op::OpMatrixTimesMatrix: {
      const Columns left = matrix(3);
      const Columns right = matrix(4);
      set_columns([&](uint32_t i) { return matrix_times_vector(b, left, right[i]); });
      break;
    }
    case Op::OpMatrixTimesScalar: {
      const Columns m = matrix(3);
      set_columns([&](uint32_t i) { return b.fmul(m[i], t.def(inst[4])); });
      break;
    }
    case Op::OpOuterProduct: {
      Def* column = t.def(inst[3]);
      set_columns([&](uint32_t i) { return times_component(b, column, t.def(inst[4]), i); });
      break;
    }
    case Op::OpTranspose: {
      const Columns m = matrix(3);
      set_columns([&](uint32_t i) { return row_of(b, m, i); });
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace caprock::spirv
