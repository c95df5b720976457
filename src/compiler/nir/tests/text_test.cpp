#include <random>
#include <string>

#include <gtest/gtest.h>

#include "compiler/nir/builder.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

// Has each form of version 1. Files like it are out there, so it must always read.
constexpr std::string_view kEverything = R"(// caprock nir 1
shader: MESA_SHADER_FRAGMENT
name: "a \"shader\""
denorm_flush_to_zero: 16, 32
rounding_rtz: 64
clip_distance_array_size: 2
early_fragment_tests: true
depth_layout: 2
scratch: 16
constant_data: 0x00010203 0x04
decl_type struct "float" { mat3x4x16a0BRM m @0, f16vec2[2 stride 16][3 stride 4] "a.b" @64 }
decl_type struct Block { "float" inner @0, uint[stride 4] rest @96 }
decl_var centroid shader_in INTERP_MODE_FLAT none vec2 uv (VARYING_SLOT_VAR1.zw, ~0, 0) line=3
decl_var invariant shader_out INTERP_MODE_NONE none vec4 uv#1 (FRAG_RESULT_DATA2.xyzw, ~0, 0)
decl_var ssbo INTERP_MODE_NONE coherent non-uniform Block #0 (~0, 1, 2) set=3
decl_var uniform INTERP_MODE_NONE none usampler2DArray[2] t (~0, 4, 0) sampler_location=5
decl_var image INTERP_MODE_NONE writeonly imageCube i format=4 input_attachment=1
decl_function "f(i1;" (32x2, 1)
decl_function main () (entrypoint)

impl "f(i1;" {
    block b0:  // preds:
    div 1      %0 = @load_param (param_idx=1)
                    // succs: b1
    con loop dont_unroll divergent_continue {
        block b1:  // preds: b0
                        return
                        // succs: b3
    }
    block b2:  // preds:
                    // succs: b3
    block b3:
}

impl main {
    decl_var function_temp INTERP_MODE_NONE none int[2] a = { 0x1, 0xffffffff }
    block b0:  // preds:
    32x2    %0 = load_const (0x3f800000, 0xffffffff) = (1.000000, -1)
    64      %1 = load_const (0x0000000000000010 = 16)
    1       %2 = load_const (true)
    32x3    %3 = undefined
    line 7
    32x3    %4 = fadd! %0 (1.000000, -nan).xyx, %3
    32      %5 = iadd.nsw.nuw %4.z, %3.x
    32      %6 = deref_var &#0 (ssbo Block)
    32      %7 = deref_struct &%6->inner (ssbo "float")
    32      %8 = deref_struct &%7->0 (ssbo mat3x4x16a0BRM)
    32      %9 = deref_array &(*%8)[%5] (ssbo vec4x16a0B)
    64     %10 = deref_cast (Block *)%1 (0x10) (global Block)  (ptr_stride=8, align_mul=4)
    64     %11 = deref_ptr_as_array &(*%10)[%1 (0x10)] (global Block)
    32x4   %12 = (uint32)tg4 %4 (coord), %5 (comparator), 2 (gather_component), 4 (texture), 5 (sampler), 2D, array, shadow, non-uniform
                 @store_deref (%9, %12) (wrmask=xw, access=coherent|volatile)
                 @barrier (execution_scope=NONE, memory_scope=DEVICE, mem_semantics=ACQ|REL, mem_modes=image|ssbo)
    32     %13 = @reduce (%5) (reduction_op=umin, cluster_size=4)
    32     %14 = @?resource_intel (%5) (desc_set=0, binding=1)
                 call "f(i1;" %0 (0x3f800000, 0xffffffff), %2 (true)
                 // succs: b1
    loop unroll partially_unrolled id=12 line=8 function=g {
        block b1:  // preds: b0 b4
        32     %15 = phi b0: %5, b4: %15
                     // succs: b2 b3
        if %2 (true) flatten {
            block b2:  // preds: b1
                         break
                         // succs: b5
        } else {
            block b3:  // preds: b1
                         // succs: b4
        }
        block b4:  // preds: b3
                     // succs: b1
    }
    block b5:  // preds: b2
                 // succs: b6
    block b6:
}
)";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size())
    result.replace(at, from.size(), to);
  return result;
}

std::string error_of(std::string_view text) {
  try {
    parse_and_validate(text);
    return "no error";
  } catch (const Error& error) {
    return error.describe("f");
  }
}

TEST(Text, EveryFormReadsBack) {
  const std::string expected = replaced(kEverything, "&%7->0", "&%7->m");
  EXPECT_EQ(print_shader(*parse_shader(kEverything)), expected);
  EXPECT_EQ(print_shader(*parse_shader("\xef\xbb\xbf" + replaced(kEverything, "\n", "\r\n"))),
            expected);
}

TEST(Text, FragmentEqualsWhatTheBuilderMakes) {
  Shader shader(Stage::compute);
  Function& main = *shader.add_function("main");
  const Type* floats = array_type(shader.arena, vector_type(BaseType::float_, 16, 2), 4);
  Variable* table = shader.add_variable(VarMode::function_temp, floats, "table", &main);
  Builder b(main);
  Def* index = b.intrinsic(IntrinsicOp::load_local_invocation_index);
  Def* pair = b.load_deref(b.deref_array(b.deref_var(table), index));
  b.push_if(b.ieq_imm(index, -1));
  Def* doubled = b.fmul_imm(pair, 2);
  b.pop_if();
  b.if_phi(doubled, pair);
  expect_shader(shader, R"(
    decl_var f16vec2[4] table
    %i = load_local_invocation_index
    %pair = load_deref &table[%i]
    %last = ieq %i, -1
    if %last { %doubled = fmul %pair, 2 }
    %merged = phi %doubled, %pair
  )");
}

TEST(Text, ErrorsNameThePlaceAndTheCause) {
  const std::string_view cases[][2] = {
      {"", "f:1:1: error: the text holds no NIR"},
      {"%a = fdad 1, 2", "f:1:6: error: unknown operation 'fdad'"},
      {"%a = @nothing", "f:1:7: error: unknown intrinsic 'nothing'"},
      {"\n8 %a = iadd 256, 1", "f:2:13: error: 256 does not fit 8 bits"},
      {"32x17 %a = undefined", "f:1:1: error: expected a size from 1 to 64x16, such as 32x4"},
      {"iadd 1, 2", "f:1:1: error: this has a result: start the line with '%name ='"},
      {"%a = load_deref &v", "f:1:18: error: unknown variable \"v\""},
      {"decl_var vec17 v", "f:1:10: error: unknown type \"vec17\""},
      {"loop {\n", "f:2:1: error: expected '}', found the end of the text"},
      {"call f", "f:1:7: error: the function \"f\" has no 'impl'"},
      {"shader: MESA_SHADER_MESH", "f:1: error: the stage MESA_SHADER_MESH is not supported"},
      {"// caprock nir 2\n",
       "f:1:1: error: this is version 2 of nir text; this release reads up to version 1"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(error_of(text), expected);
}

TEST(Text, NestingHasLimits) {
  const auto repeated = [](std::string_view text, unsigned times) {
    return replaced(std::string(times, '.'), ".", text);
  };
  EXPECT_EQ(error_of(repeated("loop {", kMaxTextNesting) + repeated("}", kMaxTextNesting)),
            "no error");
  EXPECT_TRUE(error_of(repeated("loop {", 100000)).ends_with("nest at most 2048 deep"));
  EXPECT_TRUE(error_of("decl_var int" + repeated("[1]", 100000)).ends_with("at most 255 deep"));
  EXPECT_NE(error_of("%a = mov " + repeated("&(*", 100000)), "no error");
}

TEST(Text, DamagedTextIsRefusedOrReportedOrReadsBack) {
  std::mt19937 random(1);
  unsigned readable = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text(kEverything);
    const size_t at = random() % text.size();
    text.replace(at, random() % 4, text.substr(random() % text.size(), random() % 4));
    if (error_of(text) != "no error") continue;
    ++readable;
    const ParsedShader parsed = parse_and_validate(text);
    if (parsed.findings.empty()) expect_valid(*parsed.shader);
  }
  EXPECT_GT(readable, 500U);
}

}  // namespace
}  // namespace caprock::nir::test
