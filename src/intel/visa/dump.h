#pragma once

#include <string>
#include <string_view>

#include "intel/visa/options.h"

namespace caprock::visa {

// `<folder>/<name><ending>`, making the folder. Whatever the name holds, the file is in it.
std::string dump_path(const Options& options, std::string_view name, std::string_view ending);

}  // namespace caprock::visa
