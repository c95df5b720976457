#pragma once

#include <cmath>

// The one definition of every operation that Vulkan lets a GPU approximate. Constant folding, the
// interpreter and the simulators all call these, so `check --exact` can compare bits. Compound
// operations are defined as the sequence that hardware runs, which makes these lowerings exact:
//   a / b     = a * rcp(b)
//   pow(x, y) = exp2(y * log2(x))
//   sin(x)    = sin_turns(x * kTurnsPerRadian), and sin_turns(t) = sin_turns(t - roundEven(t))
// A 16-bit operation is the 32-bit one, rounded.
namespace caprock::gpu_math {

inline constexpr float kTurnsPerRadian = 0.15915494F;

inline float rcp(float x) { return 1.0F / x; }
inline float sqrt(float x) { return std::sqrt(x); }
inline float rsq(float x) { return static_cast<float>(1.0 / std::sqrt(static_cast<double>(x))); }
float exp2(float x);
float log2(float x);

// The argument is in whole turns: sin(2 pi turns).
float sin_turns(float turns);
float cos_turns(float turns);

inline float divide(float a, float b) { return a * rcp(b); }
inline float pow(float x, float y) { return exp2(y * log2(x)); }
inline float sin(float radians) { return sin_turns(radians * kTurnsPerRadian); }
inline float cos(float radians) { return cos_turns(radians * kTurnsPerRadian); }

// Doubles are correctly rounded. Vulkan has no 64-bit exponentials or trigonometry; those overloads
// let one expression serve every width.
inline double rcp(double x) { return 1.0 / x; }
inline double sqrt(double x) { return std::sqrt(x); }
inline double rsq(double x) { return 1.0 / std::sqrt(x); }
inline double divide(double a, double b) { return a / b; }
inline double exp2(double x) { return std::exp2(x); }
inline double log2(double x) { return std::log2(x); }
inline double pow(double x, double y) { return std::pow(x, y); }
inline double sin(double radians) { return std::sin(radians); }
inline double cos(double radians) { return std::cos(radians); }

}  // namespace caprock::gpu_math
