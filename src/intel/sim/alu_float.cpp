#include <cmath>
#include <type_traits>

#include "intel/sim/alu.h"
#include "util/gpu_math.h"

namespace caprock::intel {
namespace {

// A NaN loses to a number, and -0 is less than +0.
template <class T>
bool prefers_first(T a, T b, bool wants_less) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(b);
  return (a == b ? std::signbit(a) : a < b) == wants_less;
}

template <class T>
void select(Work<T>& work) {
  const CondMod condition = work.op.inst.cond_mod;
  if (condition == CondMod::none) {
    work.outcome = work.passing;
  } else if (condition == CondMod::l || condition == CondMod::ge) {
    for (unsigned i = 0; i < work.count; ++i) {
      const bool first = prefers_first(work.src[0][i], work.src[1][i], condition == CondMod::l);
      work.outcome |= uint32_t{first} << i;
    }
  } else {
    work.outcome = compare_lanes(condition, work.src[0], work.src[1], work.count);
  }
  work.select();
}

// The math unit works in single precision, on half floats too.
template <class T>
bool compute_math(Work<T>& work) {
  if (work.op.src[0].type == Type::df) return false;
  switch (work.op.inst.math) {
    case MathFunction::inv: work.map([](float x) { return gpu_math::rcp(x); }); break;
    case MathFunction::log: work.map([](float x) { return gpu_math::log2(x); }); break;
    case MathFunction::exp: work.map([](float x) { return gpu_math::exp2(x); }); break;
    case MathFunction::sqrt: work.map([](float x) { return gpu_math::sqrt(x); }); break;
    case MathFunction::rsq: work.map([](float x) { return gpu_math::rsq(x); }); break;
    case MathFunction::sin: work.map([](float x) { return gpu_math::sin(x); }); break;
    case MathFunction::cos: work.map([](float x) { return gpu_math::cos(x); }); break;
    case MathFunction::fdiv:
      work.map([](float a, float b) { return gpu_math::divide(a, b); });
      break;
    case MathFunction::pow: work.map([](float x, float y) { return gpu_math::pow(x, y); }); break;
    default: return false;
  }
  return true;
}

template <class T>
T round_to_even(T x) {
  return std::isfinite(x) ? std::copysign(x - std::remainder(x, T{1}), x) : x;
}

template <class T>
bool compute_float(Work<T>& work) {
  const Inst& inst = work.op.inst;
  switch (inst.opcode) {
    case Opcode::mov:
    case Opcode::movi: work.map([](T x) { return x; }); break;
    case Opcode::add: work.map([](T a, T b) { return a + b; }); break;
    case Opcode::mul: work.map([](T a, T b) { return a * b; }); break;
    case Opcode::mad: work.map([](T c, T a, T b) { return std::fma(a, b, c); }); break;
    case Opcode::mac:
    case Opcode::line:
    case Opcode::pln: work.map([](T a, T b, T c) { return std::fma(a, b, c); }); break;
    case Opcode::lrp: work.map([](T t, T b, T a) { return a * (1 - t) + b * t; }); break;
    case Opcode::frc: work.map([](T x) { return x - std::floor(x); }); break;
    case Opcode::rndu: work.map([](T x) { return std::ceil(x); }); break;
    case Opcode::rndd: work.map([](T x) { return std::floor(x); }); break;
    case Opcode::rndz: work.map([](T x) { return std::trunc(x); }); break;
    case Opcode::rnde: work.map(round_to_even<T>); break;
    case Opcode::math: return compute_math(work);
    case Opcode::sel: select(work); break;
    case Opcode::csel:
      work.outcome = compare_lanes(inst.cond_mod, work.src[2], {}, work.count);
      work.select();
      break;
    case Opcode::cmp:
      work.outcome = compare_lanes(inst.cond_mod, work.src[0], work.src[1], work.count);
      break;
    case Opcode::cmpn:
      // As `cmp`, but a NaN in src1 decides, for minimum and maximum.
      work.outcome = compare_lanes(inst.cond_mod, work.src[0], work.src[1], work.count);
      for (unsigned i = 0; i < work.count; ++i) {
        if (!std::isnan(work.src[1][i])) continue;
        work.outcome = (work.outcome & ~(1U << i)) | uint32_t{inst.cond_mod != CondMod::nz} << i;
      }
      break;
    default: return false;
  }
  return true;
}

}  // namespace

// Without these instructions, each lane's multiply-add or rounding is a library call.
// ThreadSanitizer would instrument the resolver, which runs before it has started.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
[[gnu::flatten, gnu::target_clones("fma", "default")]]
#endif
bool compute(Work<float>& work) {
  return compute_float(work);
}
bool compute(Work<double>& work) { return compute_float(work); }

}  // namespace caprock::intel
