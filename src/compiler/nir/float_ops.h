#pragma once

#include <cstdint>

#include "compiler/nir/float_controls.h"

// The float primitives of meaning.py, on raw bits. Arithmetic rounds once, flushes operands and
// result if the format says so, and gives one quiet NaN for all NaNs.
namespace caprock::nir::float_ops {

double decode(FloatFormat format, uint64_t a);
uint64_t encode(FloatFormat format, double value);

uint64_t flush(FloatFormat format, uint64_t a);
uint64_t equal(FloatFormat format, uint64_t a, uint64_t b);
uint64_t less(FloatFormat format, uint64_t a, uint64_t b);
uint64_t add(FloatFormat format, uint64_t a, uint64_t b);
uint64_t mul(FloatFormat format, uint64_t a, uint64_t b);
uint64_t div(FloatFormat format, uint64_t a, uint64_t b);
uint64_t fma(FloatFormat format, uint64_t a, uint64_t b, uint64_t c);
uint64_t round(FloatFormat format, uint64_t a, Rounding direction);

uint64_t scale(FloatFormat format, uint64_t a, uint64_t exponent32);
uint64_t significand(FloatFormat format, uint64_t a);
uint64_t exponent(FloatFormat format, uint64_t a);

// Up to 32 bits these are util/gpu_math.h's, whatever the rounding mode.
uint64_t rcp(FloatFormat format, uint64_t a);
uint64_t rsq(FloatFormat format, uint64_t a);
uint64_t sqrt(FloatFormat format, uint64_t a);
uint64_t exp2(FloatFormat format, uint64_t a);
uint64_t log2(FloatFormat format, uint64_t a);
uint64_t sin(FloatFormat format, uint64_t a);
uint64_t cos(FloatFormat format, uint64_t a);

uint64_t to_float(FloatFormat from, FloatFormat to, uint64_t a);
uint64_t to_float(FloatFormat from, FloatFormat to, uint64_t a, Rounding rounding);
uint64_t to_signed(FloatFormat from, unsigned to_bits, uint64_t a);
uint64_t to_unsigned(FloatFormat from, unsigned to_bits, uint64_t a);
uint64_t from_signed(unsigned from_bits, FloatFormat to, uint64_t a);
uint64_t from_unsigned(unsigned from_bits, FloatFormat to, uint64_t a);

}  // namespace caprock::nir::float_ops
