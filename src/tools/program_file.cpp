#include "tools/program_file.h"

#include <filesystem>

#include "tools/json.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

constexpr size_t kMaxLaunchStateBytes = size_t{64} << 20;
constexpr int kMaxJsonDepth = 64;

std::string beside(const std::string& code_path, std::string_view extension) {
  const size_t stem = code_path.size() - (code_path.ends_with(".bin") ? 4 : 0);
  return code_path.substr(0, stem).append(extension);
}

bool refuse_deep_nesting(int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
  if (depth > kMaxJsonDepth) fail_bad_input("the launch state nests deeper than {}", kMaxJsonDepth);
  return true;
}

}  // namespace

std::string launch_state_path(const std::string& code_path) { return beside(code_path, ".json"); }

void write_program(const std::string& path, const Target& target, const Program& program) {
  if (is_stream(path)) return write_file(path, as_text(program.code));
  StagedFile code(path, as_text(program.code));
  StagedFile launch(launch_state_path(path), json_text(target.launch_to_json(program)));
  code.commit();
  launch.commit();
}

Program read_program(const std::string& path, std::string_view code, const Target& target) {
  const std::string json_path = launch_state_path(path);
  std::error_code ignored;
  if (path == "-" || !std::filesystem::exists(json_path, ignored))
    fail_bad_input("machine code needs its launch state beside it, in {}", json_path);
  try {
    Program program = target.program_from_json(
        nlohmann::json::parse(read_file(json_path, kMaxLaunchStateBytes), refuse_deep_nesting),
        as_bytes(code));
    // Mesa's dumps keep constant data in a file of its own.
    const std::string constants = beside(path, ".const");
    if (program.constant_data.empty() && std::filesystem::exists(constants, ignored)) {
      const std::string bytes = read_file(constants);
      program.constant_data.assign(bytes.begin(), bytes.end());
    }
    return program;
  } catch (const nlohmann::json::exception& error) {
    throw Error(Status::bad_input, fmt::format("bad launch state: {}", error.what()), {json_path});
  }
}

}  // namespace caprock::tools
