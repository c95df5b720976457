#include <string>

#include <gtest/gtest.h>

#include "compiler/nir/analysis/loop_analysis.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

// Written by hand in the form of Mesa's last dump of a shader.
const std::string kDump = R"(shader: MESA_SHADER_FRAGMENT
source_blake3: {0x00000001, 0x00000002}
name: some "shader
inputs_read: 32-33
float_controls_execution_mode: 0x00008010
decl_var ssbo INTERP_MODE_NONE restrict readonly block #1 (~0, 0, 2)
decl_var image INTERP_MODE_NONE writeonly r8g8b8a8_unorm image2D  (~0, 0, 0)
decl_var shader_in INTERP_MODE_SMOOTH none highp vec3 vs.uv (VARYING_SLOT_VAR1.xyz, 33, 0)
decl_function main () (entrypoint)

impl main {
    con block b0:        // preds:
    con 32    %9 = @decl_reg (num_components=1, num_array_elems=0, bit_size=32, divergent=0)
    con 32    %1 = load_const (0x00000000 = 0.000000)
    con 32    %2 = load_const (0xffffffff = -nan = -1 = 4294967295)
    con 32    %3 = load_const (0xfffffffb = -5 = 4294967291)
    div 32x3  %4 = @load_fs_input_interp_deltas (%1 (0x0)) (base=33, io location=33 slots=1)  // vs.uv
    div 32x4  %5 = (float32)tex %4 (backend1), 0 (texture), 0 (sampler)
                   @store_reg (%1 (0x0), %9) (base=0, wrmask=x, legacy_fsat=0)
    con loop {
        con block b1:        // preds: b0 b4
        con 32    %6 = @load_reg (%9) (base=0, legacy_fabs=0, legacy_fneg=0)
        con 32    %7 = ige32 %3 (-5), %6
        if %7 {
            con block b2:// preds: b1
            break
        } else {
            con block b3:  // preds: b1, succs: b4
        }
        con block b4:        // preds: b3
        con 32    %8 = iadd.nsw %6, %2 (-1)
                       @store_reg (%8, %9) (base=0, wrmask=x, legacy_fsat=0)
    }
    con block b5:  // preds: b2, succs: b6
                   @store_output (%5, %1 (0x0)) (base=8, range=1, wrmask=xyzw, component=0, src_type=float32, io location=FRAG_RESULT_DATA0 slots=1, xfb(), xfb2())
    block b6:
}
)";

TEST(MesaDump, KeepsWhatItDoesNotKnowAndCountsLoops) {
  const std::unique_ptr<Shader> shader = parse_shader(kDump);
  expect_valid(*shader);
  EXPECT_EQ(count(*shader, "opaque"), 2U);
  EXPECT_EQ(shader->info.float_controls,
            (FloatControls{.denorm_flush_to_zero = 32, .rounding_rte = 16}));
  lower_vars_to_ssa(*shader);
  simplify(*shader->entry, {CompilerOptions()}, Steps::all_main);
  EXPECT_EQ(analyze_loops(*shader->entry).at(0).max_trip_count, 5U);
}

TEST(MesaDump, IsCutOutOfALog) {
  std::string broken = kDump;
  broken.replace(broken.find("%6, %2"), 2, "%8");
  const std::string log =
      "NIR (final form) {\n" + kDump + "Native code: \"\n}\n" + broken + "mov(8) g1 {\n";
  EXPECT_THROW(parse_shader(log), Error);
  EXPECT_EQ(print_shader(*parse_shader(log, 1)), print_shader(*parse_shader(kDump)));
  EXPECT_EQ(parse_and_validate(log, 2).findings.at(0).line, 1U + 37 + 2 + 31);
}

}  // namespace
}  // namespace caprock::nir::test
