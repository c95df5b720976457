#include "vulkan/shader_debug.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <initializer_list>

#include "util/file.h"
#include "vulkan/digest.h"
#include "vulkan/log.h"

namespace caprock::vk {
namespace {

const char* folder_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables)
    if (const char* folder = secure_getenv(variable); folder && *folder) return folder;
  return nullptr;
}

// A dump that fails does not fail the pipeline.
void dump(const std::string& path, std::string_view contents) {
  try {
    write_file(path, contents);
  } catch (const Error& error) {
    report("warning: {}", error.describe(path));
  }
}

bool replace_from(const std::string& path, const Target& target, Program& program) {
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return false;
  try {
    const std::string contents = read_file(path);
    const std::span<const uint8_t> bytes = as_bytes(contents);
    program.code = path.ends_with(".asm") ? target.assemble(contents)
                                          : std::vector(bytes.begin(), bytes.end());
    if (Findings findings = target.validate_code(program.code); !findings.empty())
      throw ValidationError(std::move(findings));
  } catch (const Error& error) {
    throw Error(error.status, fmt::format("its replacement fails: {}", error.describe(path)));
  }
  return true;
}

}  // namespace

void dump_spirv(SpirvDump kind, uint32_t number, std::span<const uint32_t> words) {
  const bool failed = kind == SpirvDump::failed;
  if (const char* folder =
          folder_in({failed ? "MESA_SPIRV_FAIL_DUMP_PATH" : "MESA_SPIRV_DUMP_PATH"}))
    dump(fmt::format("{}/{}-{}.spirv", folder, failed ? "fail" : "spirv", number),
         {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

void dump_and_replace_code(const Target& target, std::string_view name, Program& program) {
  const char* out = folder_in({"CAPROCK_SHADER_DUMP_PATH", "INTEL_SHADER_BIN_DUMP_PATH"});
  const char* in = folder_in({"CAPROCK_SHADER_READ_PATH", "INTEL_SHADER_ASM_READ_PATH"});
  if (!out && !in) return;
  const std::string hash = to_hex(digest_of(as_text(program.code)));
  if (out) {
    dump(fmt::format("{}/{}.bin", out, hash), as_text(program.code));
    dump(fmt::format("{}/{}.asm", out, hash),
         fmt::format("// {}\n{}", name, target.disassemble(program.code)));
  }
  for (const char* kind : {"asm", "bin"}) {
    const std::string path = fmt::format("{}/{}.{}", in ? in : "", hash, kind);
    if (in && replace_from(path, target, program))
      return report("{} is replaced by {}", name, path);
  }
}

bool has_debug_variables() {
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view variable = *entry;
    for (const char* prefix :
         {"CAPROCK_DEBUG=", "CAPROCK_PASS_", "NIR_", "INTEL_", "NV50_", "R600_"})
      if (variable.starts_with(prefix)) return true;
  }
  return false;
}

}  // namespace caprock::vk
