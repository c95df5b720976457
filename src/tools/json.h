#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace caprock::tools {

using Json = nlohmann::ordered_json;

struct Table;
Json to_json_value(const Table& table);

// File names and names in shaders need not be UTF-8, which JSON must be.
template <class AnyJson>
std::string json_text(const AnyJson& value) {
  return value.dump(2, ' ', false, AnyJson::error_handler_t::replace) + '\n';
}

}  // namespace caprock::tools
