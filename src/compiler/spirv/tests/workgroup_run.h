#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"
#include "vulkan/tests/client.h"

// Runs of the shaders in shaders/compute, whose interface is in common.glsl.
namespace caprock::spirv::test {

using vk::test::Binding;

std::vector<Binding> make_bindings();
std::vector<uint8_t> make_push_constants();

uint32_t word_at(const Binding& binding, uint32_t i);

// Validates after each pass.
std::unique_ptr<nir::Shader> compiled(std::span<const uint32_t> module,
                                      const nir::CompilerOptions& options = {});

std::vector<Binding> interpret(const nir::Shader& shader, unsigned subgroup_size);

// Fails the test at the first few results that differ, or if there are none.
void expect_same_results(const std::vector<Binding>& expected, const std::vector<Binding>& actual);

// A target that needs every lowering.
nir::CompilerOptions sparest_options(unsigned subgroup_size);

}  // namespace caprock::spirv::test
