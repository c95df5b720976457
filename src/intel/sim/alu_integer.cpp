#include <algorithm>
#include <bit>

#include "intel/sim/alu.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using Integers = Work<int64_t>;

uint32_t compare(const Integers& work, const Lanes<int64_t>& a, const Lanes<int64_t>& b) {
  const CondMod condition = work.op.inst.cond_mod;
  if (work.op.src[0].type != Type::uq) return compare_lanes(condition, a, b, work.count);
  Lanes<uint64_t> left;
  Lanes<uint64_t> right;
  std::copy_n(a.begin(), work.count, left.begin());
  std::copy_n(b.begin(), work.count, right.begin());
  return compare_lanes(condition, left, right, work.count);
}

// A count has five bits whatever the type, or six with a 64-bit one.
void shift(Integers& work) {
  const Op& op = work.op;
  const unsigned bits = type_bytes(op.src[0].type) * 8;
  const unsigned counts = bits == 64 || type_bytes(op.dst.type) == 8 ? 63 : 31;
  const uint64_t mask = low_bits(bits);
  const auto rotate_left = [=](uint64_t x, uint64_t n) {
    n %= bits;
    return (x & mask) << n | (x & mask) >> (bits - n) % bits;
  };
  switch (op.inst.opcode) {
    case Opcode::shl: work.map([=](uint64_t x, uint64_t n) { return x << (n & counts); }); break;
    case Opcode::shr:
      work.map([=](uint64_t x, uint64_t n) { return (x & mask) >> (n & counts); });
      break;
    case Opcode::asr: work.map([=](int64_t x, uint64_t n) { return x >> (n & counts); }); break;
    case Opcode::rol: work.map(rotate_left); break;
    default: work.map([=](uint64_t x, uint64_t n) { return rotate_left(x, -n); });
  }
}

uint32_t reverse_bits(uint32_t x) {
  uint32_t reversed = 0;
  for (const unsigned bit : set_bits(x)) reversed |= 0x80000000U >> bit;
  return reversed;
}

uint64_t apply_table(unsigned table, uint64_t a, uint64_t b, uint64_t c) {
  uint64_t result = 0;
  for (const unsigned row : set_bits(table)) {
    result |= (row & 1 ? a : ~a) & (row & 2 ? b : ~b) & (row & 4 ? c : ~c);
  }
  return result;
}

int64_t extract_field(uint32_t width, uint32_t offset, uint32_t value, bool is_signed) {
  offset &= 31;
  width = std::min(width & 31, 32 - offset);
  if (width == 0) return 0;
  return is_signed ? sign_extend(value >> offset, width) : value >> offset & low_bits(width);
}

bool compute_bits(Integers& work) {
  const Inst& inst = work.op.inst;
  const bool is_signed = is_signed_int(inst.src[0].type);
  switch (inst.opcode) {
    case Opcode::not_: work.map([](int64_t x) { return ~x; }); break;
    case Opcode::and_: work.map([](int64_t a, int64_t b) { return a & b; }); break;
    case Opcode::or_: work.map([](int64_t a, int64_t b) { return a | b; }); break;
    case Opcode::xor_: work.map([](int64_t a, int64_t b) { return a ^ b; }); break;
    case Opcode::bfn:
      work.map(
          [&](int64_t a, int64_t b, int64_t c) { return apply_table(inst.bfn_table, a, b, c); });
      break;
    case Opcode::bfrev: work.map(reverse_bits); break;
    case Opcode::bfe:
      work.map([&](uint32_t width, uint32_t offset, uint32_t value) {
        return extract_field(width, offset, value, is_signed_int(inst.dst.type));
      });
      break;
    case Opcode::bfi1:
      work.map(
          [](uint32_t width, uint32_t offset) { return low_bits(width & 31) << (offset & 31); });
      break;
    case Opcode::bfi2:
      work.map([](uint32_t mask, uint64_t field, uint32_t base) {
        return (field << std::countr_zero(mask) & mask) | (base & ~mask);
      });
      break;
    case Opcode::lzd: work.map([](uint32_t x) { return std::countl_zero(x); }); break;
    case Opcode::fbh:
      work.map([=](uint32_t x) {
        if (is_signed && x >> 31) x = ~x;
        return x ? std::countl_zero(x) : -1;
      });
      break;
    case Opcode::fbl: work.map([](uint32_t x) { return x ? std::countr_zero(x) : -1; }); break;
    case Opcode::cbit: work.map([](uint32_t x) { return std::popcount(x); }); break;
    default: return false;
  }
  return true;
}

// The accumulator holds src0 times the low word of src1; these add the rest of the product.
void finish_multiply(Integers& work) {
  for_lanes(work.count, [&work](size_t i) {
    const uint64_t rest = static_cast<uint64_t>(work.src[0][i]) * (work.src[1][i] & ~0xffff);
    work.carry[i] = rest + work.src[2][i];
    work.result[i] = work.op.inst.opcode == Opcode::mach ? work.carry[i] >> 32 : work.carry[i];
  });
}

void dot_bytes(Integers& work) {
  const auto byte = [&work](unsigned source, uint64_t packed, unsigned i) -> int64_t {
    packed = packed >> (8 * i) & 0xff;
    return is_signed_int(work.op.src[source].type) ? sign_extend(packed, 8) : packed;
  };
  work.map([&](int64_t sum, uint64_t a, uint64_t b) {
    for (unsigned i = 0; i < 4; ++i) sum += byte(1, a, i) * byte(2, b, i);
    return sum;
  });
}

bool divide(Integers& work) {
  const Op& op = work.op;
  if (type_bytes(op.src[0].type) != 4) return false;
  if (op.inst.math == MathFunction::int_quotient) {
    work.map([](int64_t a, int64_t b) { return b ? a / b : -1; });
  } else if (op.inst.math == MathFunction::int_remainder) {
    work.map([](int64_t a, int64_t b) { return b ? a % b : -1; });
  } else {
    return false;
  }
  return true;
}

bool compute_arithmetic(Integers& work) {
  switch (work.op.inst.opcode) {
    case Opcode::add: work.map([](uint64_t a, uint64_t b) { return a + b; }); break;
    case Opcode::add3:
      work.map([](uint64_t a, uint64_t b, uint64_t c) { return a + b + c; });
      break;
    case Opcode::avg:
      work.map([](uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b + 1) >> 1; });
      break;
    case Opcode::mul: work.map([](uint64_t a, uint64_t b) { return a * b; }); break;
    case Opcode::mad: work.map([](uint64_t c, uint64_t a, uint64_t b) { return a * b + c; }); break;
    case Opcode::mac: work.map([](uint64_t a, uint64_t b, uint64_t c) { return a * b + c; }); break;
    case Opcode::mach:
    case Opcode::macl: finish_multiply(work); break;
    case Opcode::addc:
    case Opcode::subb:
      for (unsigned i = 0; i < work.count; ++i) {
        const int64_t a = work.src[0][i] & low_bits(32);
        const int64_t b = work.src[1][i] & low_bits(32);
        work.result[i] = work.op.inst.opcode == Opcode::addc ? a + b : a - b;
        work.carry[i] = work.result[i] >> 32 & 1;
      }
      break;
    case Opcode::dp4a: dot_bytes(work); break;
    case Opcode::math: return divide(work);
    default: return compute_bits(work);
  }
  return true;
}

}  // namespace

bool compute(Integers& work) {
  const Inst& inst = work.op.inst;
  switch (inst.opcode) {
    case Opcode::mov:
    case Opcode::movi: work.map([](int64_t x) { return x; }); break;
    case Opcode::sel:
      work.outcome =
          inst.cond_mod == CondMod::none ? work.passing : compare(work, work.src[0], work.src[1]);
      work.select();
      break;
    case Opcode::csel:
      work.outcome = compare(work, work.src[2], {});
      work.select();
      break;
    case Opcode::cmp:
    case Opcode::cmpn:
      work.outcome = compare(work, work.src[0], work.src[1]);
      work.map([](int64_t) { return 0; });
      break;
    case Opcode::shl:
    case Opcode::shr:
    case Opcode::asr:
    case Opcode::rol:
    case Opcode::ror: shift(work); break;
    default: return compute_arithmetic(work);
  }
  return true;
}

}  // namespace caprock::intel
