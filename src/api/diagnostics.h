#pragma once

#include <functional>
#include <string>
#include <vector>

#include "caprock/caprock.h"

namespace caprock::api {

// Runs `work`, and turns what it throws into diagnostics about `file`.
Status attempt(const std::string& file, std::vector<Diagnostic>& diagnostics,
               const std::function<void()>& work);

}  // namespace caprock::api
