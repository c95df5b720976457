#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tools/input_file.h"

namespace caprock::tools {

// Where a batch's results go: to the one file that -o names, or to files in that folder.
class OutputPaths {
 public:
  // `output` is a folder if it exists as one, ends in a slash, or `needs_folder`.
  OutputPaths(std::string output, const std::vector<InputFile>& inputs, bool needs_folder);

  // Makes the folders on the way. `suffix` follows the input's name in a folder.
  std::string prepare(size_t input, std::string_view suffix) const;

 private:
  std::string output_;
  std::vector<std::string> stems_;  // By input; empty unless `output_` is a folder.
};

// Inputs are never changed.
void refuse_to_overwrite(const std::string& output, const InputFile& input);

}  // namespace caprock::tools
