#include "intel/compiler/debug.h"

#include "util/debug_flags.h"

namespace caprock::brw {
namespace {

constexpr unsigned kAllWidths = 8 | 16 | 32;

constexpr uint64_t bits(Debug flags) { return static_cast<uint64_t>(flags); }

constexpr DebugFlag kDebugFlags[] = {
    {"vs", bits(Debug::vs), "print the machine code of vertex shaders"},
    {"fs", bits(Debug::fs), "print the machine code of fragment shaders"},
    {"cs", bits(Debug::cs), "print the machine code of compute shaders"},
    {"shaders", bits(Debug::vs | Debug::fs | Debug::cs), "all three"},
    {"ann", bits(Debug::annotate), "with those, print the final IR too"},
    {"hex", bits(Debug::hex), "with those, print each instruction's bytes"},
    {"reg-pressure", bits(Debug::register_pressure),
     "with those, print the registers live at each instruction"},
    {"optimizer", bits(Debug::optimizer),
     "write the IR after each pass that changes it, to INTEL_SHADER_OPTIMIZER_PATH"},
    {"perf", bits(Debug::perf), "report spills and widths that were given up"},
    {"no8", bits(Debug::no8), "avoid SIMD8"},
    {"no16", bits(Debug::no16), "avoid SIMD16"},
    {"no32", bits(Debug::no32), "avoid SIMD32"},
    {"do32", bits(Debug::do32), "take SIMD32 even where it seems no faster"},
    {"spill_fs", bits(Debug::spill_all), "spill every value"},
    {"nocompact", bits(Debug::no_compaction), "compact no instruction"},
    {"swsb-stall", bits(Debug::stall), "make each instruction wait for all before it"},
};

constexpr DebugFlag kSimdFlags[] = {
    {"fs8", 8, "allow SIMD8 fragment shaders"},
    {"fs16", 16, "allow SIMD16 fragment shaders"},
    {"fs32", 32, "allow SIMD32 fragment shaders"},
    {"cs8", 8 << 8, "allow SIMD8 compute shaders"},
    {"cs16", 16 << 8, "allow SIMD16 compute shaders"},
    {"cs32", 32 << 8, "allow SIMD32 compute shaders"},
    {"ts8", 0, "no effect"},
    {"ts16", 0, "no effect"},
    {"ts32", 0, "no effect"},
    {"ms8", 0, "no effect"},
    {"ms16", 0, "no effect"},
    {"ms32", 0, "no effect"},
    {"rt8", 0, "no effect"},
    {"rt16", 0, "no effect"},
    {"rt32", 0, "no effect"},
};

}  // namespace

bool debug_enabled(Debug flag) {
  static const uint64_t flags = read_debug_flags("INTEL_DEBUG", kDebugFlags);
  return flags & bits(flag);
}

unsigned permitted_widths(Stage stage) {
  static const uint64_t flags = read_debug_flags("INTEL_SIMD_DEBUG", kSimdFlags);
  const unsigned named = (stage == Stage::compute ? flags >> 8 : flags) & kAllWidths;
  const unsigned avoided = 8 * debug_enabled(Debug::no8) + 16 * debug_enabled(Debug::no16) +
                           32 * debug_enabled(Debug::no32);
  return (named ? named : kAllWidths) & ~avoided;
}

}  // namespace caprock::brw
