#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "compiler/nir/nir.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"

// Tests of passes, text in and text out. docs/nir-text.md describes the short form of the text.
namespace caprock::nir::test {

using Pass = std::function<bool(Shader&)>;

// Text that is equal for shaders that differ only in the names of values, in where constants and
// undefined values stand, and in source lines.
std::string canonical_text(const Shader& shader);

// Fails the test if the shader breaks a rule, or does not survive printing and parsing.
void expect_valid(const Shader& shader);

// Also checks expect_valid.
void expect_shader(const Shader& shader, std::string_view expected);

// The pass reports progress and turns `before` into `after`.
void expect_pass(const Pass& pass, std::string_view before, std::string_view after);

// The pass reports no progress and changes nothing.
void expect_no_progress(const Pass& pass, std::string_view text);

// How many instructions of a kind the shader has: "fadd", "load_ssbo", "phi", "txl", "deref_var";
// or how many nodes: "if", "loop".
unsigned count(const Shader& shader, std::string_view name);

}  // namespace caprock::nir::test
