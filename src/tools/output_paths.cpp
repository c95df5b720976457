#include "tools/output_paths.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "util/diagnostic.h"

namespace caprock::tools {
namespace {

namespace fs = std::filesystem;

// A relative name keeps its folders, unless it would lead out of the output folder.
std::string stem_of(const InputFile& input) {
  if (input.path == "-") return "stdin";
  fs::path name = fs::path(input.name).lexically_normal();
  if (name.is_absolute() || std::find(name.begin(), name.end(), "..") != name.end())
    name = name.filename();
  return name.extension() == ".spv" ? name.replace_extension() : name;
}

}  // namespace

OutputPaths::OutputPaths(std::string output, const std::vector<InputFile>& inputs,
                         bool needs_folder)
    : output_(std::move(output)) {
  std::error_code error;
  if (!needs_folder && !output_.ends_with('/') && !fs::is_directory(output_, error)) return;
  if (fs::exists(output_, error) && !fs::is_directory(output_, error)) {
    throw Error(Status::bad_input,
                "with several shaders or targets, -o names a folder, and this is not one",
                {output_});
  }
  std::set<std::string> taken;
  for (const InputFile& input : inputs) {
    std::string stem = stem_of(input);
    for (unsigned copy = 2; !taken.insert(stem).second; ++copy)
      stem = fmt::format("{}-{}", stem_of(input), copy);
    stems_.push_back(std::move(stem));
  }
}

std::string OutputPaths::prepare(size_t input, std::string_view suffix) const {
  if (stems_.empty()) return output_;
  const fs::path path = fs::path(output_) / (stems_[input] + std::string(suffix));
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error)
    throw Error(Status::bad_input, "cannot make the folder: " + error.message(),
                {path.parent_path()});
  return path;
}

void refuse_to_overwrite(const std::string& output, const InputFile& input) {
  std::error_code missing;
  if (output != "-" && input.path != "-" && fs::equivalent(output, input.path, missing))
    throw Error(Status::bad_input, "the output would overwrite its input", {output});
}

}  // namespace caprock::tools
