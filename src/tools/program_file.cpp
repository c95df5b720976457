#include "tools/program_file.h"

#include <filesystem>

#include "tools/input_file.h"
#include "tools/json.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

constexpr size_t kMaxLaunchStateBytes = size_t{64} << 20;
constexpr int kMaxJsonDepth = 64;

void write_with_launch_state(const std::string& path, std::string_view contents,
                             const std::string& json_path, const Target& target,
                             const Program& program) {
  if (is_stream(path)) return write_file(path, contents);
  StagedFile code(path, contents);
  StagedFile launch(json_path, json_text(target.launch_to_json(program)));
  code.commit();
  launch.commit();
}

bool refuse_deep_nesting(int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
  if (depth > kMaxJsonDepth) fail_bad_input("the launch state nests deeper than {}", kMaxJsonDepth);
  return true;
}

}  // namespace

std::string launch_state_path(const std::string& code_path) {
  return code_path.substr(0, code_path.size() - (code_path.ends_with(".bin") ? 4 : 0)) + ".json";
}

std::string listing_launch_state_path(const std::string& listing_path) {
  return std::filesystem::path(listing_path).replace_extension(".json");
}

void write_program(const std::string& path, const Target& target, const Program& program) {
  write_with_launch_state(path, as_text(program.code), launch_state_path(path), target, program);
}

void write_listing(const std::string& path, std::string_view listing, const Target& target,
                   const Program& program) {
  if (path.ends_with(".json")) return write_file(path, listing);
  write_with_launch_state(path, listing, listing_launch_state_path(path), target, program);
}

Program read_program(const std::string& path, std::string_view contents, const Target& target) {
  const bool is_listing = classify_input(path, contents) == InputKind::listing;
  const std::vector<uint8_t> code = is_listing
                                        ? target.assemble(contents)
                                        : std::vector<uint8_t>(contents.begin(), contents.end());
  const std::string json_path =
      is_listing ? listing_launch_state_path(path) : launch_state_path(path);
  std::error_code ignored;
  if (path == "-" || !std::filesystem::exists(json_path, ignored))
    fail_bad_input("machine code needs its launch state beside it, in {}", json_path);
  try {
    Program program = target.program_from_json(
        nlohmann::json::parse(read_file(json_path, kMaxLaunchStateBytes), refuse_deep_nesting),
        code);
    // Mesa's dumps keep constant data in a file of its own.
    const std::string constants = std::filesystem::path(json_path).replace_extension(".const");
    if (program.constant_data.empty() && std::filesystem::exists(constants, ignored)) {
      const std::string bytes = read_file(constants);
      program.constant_data.assign(bytes.begin(), bytes.end());
    }
    return program;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // After the library's code in brackets.
    throw Error(Status::bad_input,
                fmt::format("bad launch state:{}", message.substr(message.find(']') + 1)),
                {json_path});
  } catch (Error& error) {
    if (error.message.find("launch state") != std::string::npos) error.where = {json_path};
    throw;
  }
}

}  // namespace caprock::tools
