#include "gallium/drivers/r600/sb/debug.h"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include "util/debug_flags.h"
#include "util/lexer.h"

namespace caprock::r600::sb {
namespace {

enum Flag : uint64_t {
  kVertex = 1,
  kPixel = 2,
  kCompute = 4,
  kNoSb = 8,
  kDry = 16,
  kStatistics = 32,
  kDump = 64,
  kNoFallback = 128,
  kDisassemble = 256,
  kSafeMath = 512,
};

constexpr DebugFlag kFlags[] = {
    {"vs", kVertex, "print the IR and bytecode of vertex shaders"},
    {"ps", kPixel, "the same for pixel shaders"},
    {"cs", kCompute, "the same for compute shaders"},
    {"fs", 0, "fetch shaders, not fragment shaders; there are none to print"},
    {"gs", 0, "geometry shaders; there are none"},
    {"tcs", 0, "tessellation control shaders; there are none"},
    {"tes", 0, "tessellation evaluation shaders; there are none"},
    {"nirsb", 0, "optimise what comes from NIR, which is the default"},
    {"use_tgsi", 0, "no effect; there is no TGSI"},
    {"nosb", kNoSb, "skip sb's optimisations, and leave bytecode as it is"},
    {"sbdry", kDry, "optimise, then discard the result"},
    {"sbstat", kStatistics, "print each shader's counts"},
    {"sbdump", kDump, "print the IR after each pass that changes it"},
    {"sbnofallback", kNoFallback, "fail on bytecode that sb cannot take, instead of keeping it"},
    {"sbdisasm", kDisassemble, "print each shader's bytecode"},
    {"sbsafemath", kSafeMath, "make no rewrite that changes the bits of a float"},
};

uint64_t read_number(const char* variable, uint64_t most) {
  const char* text = std::getenv(variable);
  if (!text || !*text) return 0;
  if (const auto number = parse_unsigned(text); number && *number <= most) return *number;
  fmt::print(stderr, "warning: {} ignores '{}', which is no number from 0 to {}\n", variable, text,
             most);
  return 0;
}

DebugOptions read_options() {
  const uint64_t flags = read_debug_flags("R600_DEBUG", kFlags);
  const auto has = [&](Flag flag) { return (flags & flag) != 0; };
  return {static_cast<unsigned>(flags & (kVertex | kPixel | kCompute)),
          has(kNoSb),
          has(kDry),
          has(kStatistics),
          has(kDump),
          has(kNoFallback),
          has(kDisassemble),
          has(kSafeMath),
          read_number("R600_SB_DSKIP_MODE", 2),
          read_number("R600_SB_DSKIP_START", UINT32_MAX),
          read_number("R600_SB_DSKIP_END", UINT32_MAX)};
}

}  // namespace

bool DebugOptions::selects(uint64_t number) const {
  const bool in_range = skip_start <= number && number <= skip_end;
  return skip_mode == 0 || in_range == (skip_mode == 2);
}

const DebugOptions& debug_options() {
  static const DebugOptions options = read_options();
  return options;
}

}  // namespace caprock::r600::sb
