#include "intel/visa/dump.h"

#include <algorithm>
#include <filesystem>

namespace caprock::visa {

std::string dump_path(const Options& options, std::string_view name, std::string_view ending) {
  constexpr size_t kMaxNameBytes = 160;
  std::string file(name.empty() ? "kernel" : name.substr(0, kMaxNameBytes));
  std::ranges::replace_if(
      file, [](char c) { return c == '/' || static_cast<unsigned char>(c) < ' '; }, '_');
  file += ending;
  if (options.dump_folder.empty()) return "./" + file;
  std::error_code ignored;  // Writing the file reports it.
  std::filesystem::create_directories(options.dump_folder, ignored);
  return options.dump_folder + "/" + file;
}

}  // namespace caprock::visa
