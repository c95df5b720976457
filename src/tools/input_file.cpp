#include "tools/input_file.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "compiler/spirv/source.h"
#include "util/diagnostic.h"
#include "util/file.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

namespace fs = std::filesystem;

void add_folder(const fs::path& root, const fs::path& relative, const NameFilter& wanted,
                std::vector<InputFile>& files) {
  const fs::path folder = root / relative;
  std::error_code error;
  std::vector<fs::path> names;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    names.push_back(entry->path().filename());
  if (error) files.push_back({folder, folder, "cannot read: " + error.message()});
  std::ranges::sort(names);

  for (const fs::path& name : names) {
    const fs::path path = folder / name;
    // Links to folders are not followed: they may form a cycle.
    if (fs::is_directory(fs::symlink_status(path, error))) {
      add_folder(root, relative / name, wanted, files);
    } else if (wanted(name.native()) && !name.native().starts_with("._") &&
               !fs::is_other(path, error) && !fs::is_directory(path, error) &&
               !std::ranges::binary_search(names, fs::path(name.native() + ".spv"))) {
      files.push_back({path, relative / name});
    }
  }
}

bool is_binary(std::string_view bytes) {
  return std::ranges::any_of(bytes, [](char c) { return c >= 0 && c < '\t'; });
}

bool mentions_nir_stage(std::string_view text) {
  return text.find("shader: MESA_SHADER_") != std::string_view::npos;
}

bool is_listing(std::string_view path, std::string_view text) {
  if (path.ends_with(".asm") || path.ends_with(".s") || path.ends_with(".sass"))
    return text.find("OpMemoryModel") == std::string_view::npos;
  text.remove_prefix(std::min(text.find_first_not_of("\xef\xbb\xbf \t\r\n"), text.size()));
  return text.starts_with("/*0000*/") || text.starts_with("/* 0000 */") ||
         text.starts_with("0000  ");
}

}  // namespace

std::string InputFile::read() const {
  if (!problem.empty()) fail_bad_input("{}", problem);
  return read_file(path);
}

std::vector<InputFile> find_inputs(const std::vector<std::string>& paths,
                                   const NameFilter& wanted) {
  if (std::ranges::count(paths, "-") > 1) fail_bad_input("standard input can be read only once");
  std::vector<InputFile> files;
  for (const std::string& path : paths) {
    const size_t before = files.size();
    std::error_code missing;
    if (path == "-" || !fs::is_directory(path, missing)) {
      files.push_back(InputFile::named(path));
      continue;
    }
    add_folder(path, {}, wanted, files);
    if (files.size() == before)
      files.push_back({path, path, "this folder holds no files that the command reads"});
  }
  for (size_t i = 0; i < files.size(); ++i) files[i].number = i + 1;
  return files;
}

std::vector<InputFile> find_shaders(const std::vector<std::string>& paths) {
  return find_inputs(paths, spirv::is_shader_file_name);
}

InputKind classify_input(std::string_view path, std::string_view bytes) {
  if (bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03"))
    return InputKind::shader;
  if (const std::optional<TextFormat> format = read_text_format(bytes))
    return format->kind == "nir" ? InputKind::nir : InputKind::backend_ir;
  if (spirv::is_shader_file_name(path)) return InputKind::shader;
  if (path.ends_with(".visaasm") || path.ends_with(".isaasm") || bytes.starts_with(".version "))
    return InputKind::visa;
  if (path.ends_with(".nir")) return InputKind::nir;
  if (path.ends_with(".ir")) return InputKind::backend_ir;
  // The lexer has the message for UTF-16.
  const bool is_utf16 = bytes.starts_with(std::string_view("\xff\xfe/\0", 4));
  if (path.ends_with(".bin") || (is_binary(bytes) && !is_utf16)) return InputKind::machine_code;
  if (mentions_nir_stage(bytes)) return InputKind::nir;
  return is_listing(path, bytes) ? InputKind::listing : InputKind::other_text;
}

void require_validators(std::string_view purpose) {
  if (kValidatorsBuilt) return;
  fail_bad_input(
      "{} needs the validators, which a build with NDEBUG lacks; the default build "
      "(--buildtype=debugoptimized, as bin/run makes it) has them",
      purpose);
}

}  // namespace caprock::tools
