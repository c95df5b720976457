#include "intel/compiler/dump.h"

#include <cstdio>

#include "intel/compiler/debug.h"
#include "intel/compiler/ir/text.h"
#include "intel/compiler/performance.h"
#include "intel/isa/codec.h"

namespace caprock::brw {
namespace {

std::string listing_with_bytes(const intel::DeviceInfo& device, std::span<const uint8_t> code) {
  const intel::DecodedProgram decoded = intel::decode(device, code);
  std::string text;
  for (size_t i = 0; i < decoded.insts.size(); ++i) {
    std::string bytes;
    for (uint32_t at = decoded.offsets[i]; at < decoded.offsets[i + 1]; ++at)
      bytes += fmt::format("{:02x}", code[at]);
    text += fmt::format("L{:<5} {:32}  {}\n", decoded.offsets[i], bytes,
                        intel::to_string(device, decoded.insts[i], decoded.offsets));
  }
  return text;
}

}  // namespace

void dump_program(const Shader& shader, const Program& program, std::string_view name) {
  const Statistics& statistics = program.statistics;
  fmt::print(stderr,
             "{}Native code for {} shader {}\nSIMD{} shader: {} instructions, {} loops, {} cycles, "
             "{} spills, "
             "{} bytes\n{}\n",
             debug_enabled(Debug::annotate) ? print(shader) : "", stage_name(shader.stage), name,
             shader.dispatch_width, statistics.instructions, statistics.loops, statistics.cycles,
             statistics.spills, program.code.size(),
             debug_enabled(Debug::hex) ? listing_with_bytes(shader.device, program.code)
                                       : intel::disassemble(shader.device, program.code));
}

void dump_pressure(const Shader& shader) {
  const Units units(shader);
  const std::vector<uint32_t> pressure =
      register_pressure(shader, units, live_intervals(shader, units));
  std::string text;
  for (uint32_t ip = 0; ip < shader.insts.size(); ++ip)
    text += fmt::format("{{{:3}}} {}\n", pressure[read_position(ip)], print(*shader.insts[ip]));
  fmt::print(stderr, "{}", text);
}

void report_slowdown(CompileContext& context, std::string text) {
  if (debug_enabled(Debug::perf)) fmt::print(stderr, "{}: {}\n", context.name, text);
  if (context.options.remarks) context.remarks.push_back({0, std::move(text)});
}

}  // namespace caprock::brw
