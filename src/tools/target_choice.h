#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/backend/target.h"

namespace caprock::tools {

// The targets that -t names, each once. A name may be `all`, or a list with commas.
std::vector<const Target*> select_targets(const std::vector<std::string>& names);

bool names_all(const std::vector<std::string>& names);

// Null for an empty name.
const Target* optional_target(const std::string& name);

// Who reads a back end's IR: `chosen`, or else the first target of the back end that it names.
const Target& target_for_ir(const Target* chosen, std::string_view text);

// Raw machine code does not say what it is for.
const Target& target_for_code(const Target* chosen);

// The items of options that may be repeated, and may each be a list with commas.
std::vector<std::string> split_at_commas(const std::vector<std::string>& lists);

}  // namespace caprock::tools
