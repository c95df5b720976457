#pragma once

#include <string>

namespace caprock::nir {
class Shader;
}

namespace caprock::reduce {

// NIR text without what the reader infers: block labels, a lone function's frame, empty branches.
std::string compact_text(const nir::Shader& shader);

}  // namespace caprock::reduce
