// Each rule, broken and nearly broken.
#include "intel/compiler/validate/validate.h"

#include <set>
#include <string>

#include <gtest/gtest.h>

#include "intel/compiler/ir/text.h"

namespace caprock::brw {
namespace {

#ifndef NDEBUG

std::unique_ptr<Shader> shader_of(std::string_view device, std::string_view phase,
                                  std::string_view body) {
  return parse(fmt::format("shader {} compute simd16 {}\nvgrf v1 64\nvgrf v2 64\nvgrf v3 256\n{}\n",
                           device, phase, body),
               *intel::find_device("tgl"));
}

std::set<std::string_view> broken_rules(const Shader& shader) {
  std::set<std::string_view> rules;
  for (const Finding& finding : validate(shader)) rules.insert(finding.rule);
  return rules;
}

struct Case {
  std::string_view rule;
  std::string_view device;
  std::string_view phase;
  std::string broken;
  std::string kept;
  std::string_view kept_device = device;
  std::string_view kept_phase = phase;
};

// The sources of a logical memory access, with defaults that are legal for a load.
struct Access {
  std::string_view opcode = "load";
  std::string_view dst = "v1:ud";
  std::string_view op = "0:ud";
  unsigned mode = 1;
  unsigned binding_type = 3;
  std::string_view binding = "0:ud";
  unsigned alignment = 4;
  unsigned size = 2;
  unsigned components = 1;
  unsigned flags = 0;
  std::string_view data = "_, _";
};

std::string text(const Access& a) {
  return fmt::format(
      "memory_{}_logical(16) {}, {}, {}:ud, {}:ud, {}, v2:ud, 1:ud, {}:ud, {}:ud, {}:ud, {}:ud, {}",
      a.opcode, a.dst, a.op, a.mode, a.binding_type, a.binding, a.alignment, a.size, a.components,
      a.flags, a.data);
}

constexpr std::string_view kEarly = "AFTER_NIR";
constexpr std::string_view kAllocated = "AFTER_REGALLOC";
constexpr std::string_view kStore = "4:ud";
constexpr std::string_view kAdd = "12:ud";
constexpr std::string_view kExchange = "18:ud";

std::vector<Case> structure_cases() {
  const std::string ballot = "ballot(16) v1:ud, v2:ud";
  const std::string payload = "load_payload(16) v3:ud, v1:ud, v2:ud {writes=128}";
  const std::string gather = "send_gather.ugm(16) null:ud, 0:ud, 0:ud, v1:ud";
  const std::string write = "mov(1) addr1:ud, 0:ud {NoMask}\n";
  const std::string read = "send.ugm(16) null:ud, addr1<0>:ud, 0:ud, v1:ud, _\n";
  return {
      {"brw.cfg", "tgl", kEarly, "(+f0.0) if(16)\nwhile(16)", "(+f0.0) if(16)\nendif(16)"},
      {"brw.cfg", "tgl", kEarly, "break(16)", "do(16)\nbreak(16)\nwhile(16)"},
      {"brw.cfg", "tgl", kEarly, "halt(16)", "halt(16)\nhalt_target(16)"},
      {"brw.phase-logical", "tgl", "AFTER_EARLY_LOWERING", ballot, ballot, "tgl", "AFTER_OPT_LOOP"},
      {"brw.phase-logical", "tgl", "AFTER_LATE_LOWERING", text({}), text({}), "tgl", kEarly},
      {"brw.phase-logical", "dg2", "AFTER_EARLY_LOWERING", "trace_ray_logical(16)",
       "trace_ray_logical(16)", "dg2", kEarly},
      {"brw.phase-payload", "tgl", "AFTER_MIDDLE_LOWERING", payload, payload, "tgl",
       "AFTER_EARLY_LOWERING"},
      {"brw.send-desc", "tgl", kEarly, "send.ugm(16) null:ud, 0:ud, v2:ud, v1:ud, _",
       "send.ugm(16) null:ud, 0:ud, v2<0>:ud, v1:ud, _"},
      {"brw.send-desc", "ptl", kEarly, "send_gather.ugm(16) null:ud, v2:ud, 0:ud, v1:ud", gather},
      {"brw.send-gather", "lnl", kEarly, gather, gather, "ptl"},
      {"brw.mov-sources", "tgl", kEarly, "mov(16) v1:f, v2:f, v2:f", "mov(16) v1:f, v2:f"},
      {"brw.mov-sources", "tgl", "AFTER_NIR", "mov(16) v1:f", "mov(16) v1:f", "tgl", "INITIAL"},
      {"brw.vgrf-bounds", "tgl", kEarly, "mov(16) v1:f, v2+4:f", "mov(8) v1:f, v2+32:f"},
      {"brw.vgrf-bounds", "tgl", kEarly, "mov(16) v1<2>:f, v2:f", "mov(16) v1<2>:hf, v2:f"},
      {"brw.dst-stride", "tgl", kEarly, "mov(16) v1<0>:f, v2:f", "mov(1) v1<0>:f, v2:f"},
      {"brw.address", "tgl", kEarly, "mov(1) addr0:ud, 0:ud", write},
      {"brw.address", "tgl", kEarly, write + read + read, write + read + write + read},
      {"brw.address", "tgl", kEarly, write + "mov(1) addr2+2:uw, 0:uw\n" + read,
       write + "mov(1) addr2+4:uw, 0:uw\n" + read},
      {"brw.address", "tgl", kEarly, write + "do(16)\n" + read + "while(16)",
       "do(16)\n" + write + read + "while(16)"},
      {"brw.address", "tgl", kEarly, write + "mov_indirect(16) v1:ud, v3:ud, v2:ud, 64:ud\n" + read,
       "mov_indirect(16) v1:ud, v3:ud, v2:ud, 64:ud\n" + write + read},
  };
}

std::vector<Case> memory_cases() {
  return {
      {"brw.mem-immediates", "tgl", kEarly, text({.op = "0:d"}), text({})},
      {"brw.mem-immediates", "tgl", kEarly, text({.op = "v2<0>:ud"}), text({})},
      {"brw.mem-legacy", "tgl", kEarly, text({.dst = "v1:uw", .size = 1}),
       text({.dst = "v1:uw", .size = 1}), "dg2"},
      {"brw.mem-legacy", "skl", kEarly, text({.mode = 2, .alignment = 8, .flags = 1}),
       text({.mode = 2, .alignment = 16, .flags = 1})},
      {"brw.mem-legacy", "icl", kEarly, text({.alignment = 2, .flags = 1}), text({.flags = 1})},
      {"brw.mem-transpose", "dg2", kEarly, text({.flags = 3}), text({.flags = 2})},
      {"brw.mem-transpose", "mtl", kEarly, text({.op = "2:ud", .flags = 1}), text({.op = "2:ud"})},
      {"brw.mem-flat", "dg2", kEarly, text({.binding_type = 0}),
       text({.binding_type = 0, .binding = "_"})},
      {"brw.mem-data", "dg2", kEarly, text({.dst = "v3:uq"}), text({.dst = "v3:uq", .size = 3})},
      {"brw.mem-data", "dg2", kEarly,
       text({.opcode = "store", .op = kStore, .components = 2, .data = "7:ud, _"}),
       text({.opcode = "store", .op = kStore, .components = 2, .data = "v3:ud, _"})},
      {"brw.mem-data", "dg2", kEarly,
       text({.opcode = "atomic", .op = kExchange, .data = "v2:ud, v2:f"}),
       text({.opcode = "atomic", .op = kExchange, .data = "v2:ud, v2:ud"})},
      {"brw.mem-op", "tgl", kEarly, text({.op = kStore}), text({.op = "2:ud"})},
      {"brw.mem-op", "tgl", kEarly, text({.data = "v2:ud, _"}),
       text({.opcode = "store", .op = kStore, .data = "v2:ud, _"})},
      {"brw.mem-op", "tgl", kEarly, text({.opcode = "atomic", .op = kAdd}),
       text({.opcode = "atomic", .op = "8:ud"})},
      {"brw.mem-op", "tgl", kEarly,
       text({.opcode = "atomic", .op = kAdd, .components = 2, .data = "v3:ud, _"}),
       text({.opcode = "atomic", .op = kAdd, .data = "v3:ud, _"})},
      {"brw.mem-op", "tgl", kEarly, text({.opcode = "atomic", .op = "8:ud", .flags = 2}),
       text({.flags = 2})},
  };
}

std::vector<Case> operand_cases() {
  const std::string add = "add(16) v1:f, v2:f, v2:f {AccWr}";
  const std::string stride1 = "mad(16) v1:f, v2<1;1,0>:f, v2:f, v2:f";
  const std::string stride2 = "mad(16) v1:f, v2<2;2,1>:f, v2:f, v2:f";
  const std::string immediate = "mad(8) g1:f, 1:f, g2:f, g3:f";
  const std::string strided_acc = "mov(8) acc0<2>:uw, v1:ud";
  return {
      {"brw.acc-write", "lnl", kEarly, add, add, "dg2"},
      {"brw.acc-write", "ptl", kEarly, add, "addc(16) v1:ud, v2:ud, v2:ud {AccWr}"},
      {"brw.3src-types", "tgl", kEarly, "mad(16) v1:f, v2:f, v2:d, v2:f",
       "mad(16) v1:f, v2:f, v2:hf, v2:f"},
      {"brw.3src-vstride", "icl", kEarly, stride1, stride1, "tgl"},
      {"brw.3src-vstride", "tgl", kEarly, stride2, stride2, "icl"},
      {"brw.3src-vstride", "dg2", kEarly, "mad(16) v1:f, v3<4>:f, v2:f, v2:f",
       "mad(16) v1:f, v3<2>:f, v2:f, v2:f"},
      {"brw.3src-align16", "skl", kAllocated, immediate, immediate, "skl", "AFTER_LATE_LOWERING"},
      {"brw.3src-align16", "skl", kAllocated, "mad(8) g1:f, g4<2>:f, g2:f, g3:f",
       "mad(8) g1:f, g4<0>:f, g2:f, g3:f"},
      {"brw.3src-align16", "skl", kAllocated, "mad(4) g1:df, g4<0>:df, g2:df, g3:df",
       "mad(4) g1:df, g4<0>:df!, g2:df, g3:df"},
      {"brw.wa-14014617373", "tgl", kEarly, strided_acc, strided_acc, "dg2"},
      {"brw.wa-14014617373", "tgl", kEarly, strided_acc, "mov(8) acc0+2<2>:uw, v1:ud"},
      {"brw.wa-22016140776", "lnl", kEarly, "math.inv(16) v1:hf, v2<0>:hf",
       "math.inv(16) v1:hf, v2<0>:hf!"},
      {"brw.wa-22016140776", "ptl", kEarly, "math.inv(16) v1:hf, v2<0>:hf",
       "math.inv(16) v1:hf, v2<0>:hf", "mtl"},
  };
}

std::vector<Case> allocation_cases() {
  const std::string define = "mov(16) g2:ud=v1, 1:ud\n";
  const std::string use = "mov(16) null:ud, g2:ud=v1\n";
  const auto other = [](std::string_view place, std::string_view options = "") {
    return fmt::format("mov(16) {}:ud=v2, 2:ud {}\n", place, options);
  };
  const auto branch = [&](std::string_view options) {
    return define + "(+f0.0) if(16)\n" + other("g2", options) + "else(16)\n" + use + "endif(16)";
  };
  const auto loop = [&](std::string_view place) {
    return define + "do(16)\n" + use + other(place) + "(+f0.0) while(16)";
  };
  const auto spill = [&](unsigned slot) {
    return define +
           "send.ugm(16) null:ud, 0:ud, 0:ud, g0:ud, g2:ud {effects, payload1=64, slot=0}\n" +
           other("g2") +
           fmt::format("send.ugm(16) g2:ud, 0:ud, 0:ud, g0:ud, _ {{NoMask, slot={}}}\n", slot) +
           use;
  };
  return {
      {"brw.ra-value", "tgl", kAllocated, define + other("g3") + use, define + other("g4") + use},
      {"brw.ra-value", "tgl", kAllocated, use, define + use},
      {"brw.ra-value", "tgl", kAllocated, "mov(16) v1:ud, 1:ud", define},
      {"brw.ra-value", "tgl", kAllocated, branch("{NoMask}"), branch("")},
      {"brw.ra-value", "tgl", kAllocated, loop("g2"), loop("g4")},
      {"brw.ra-value", "tgl", kAllocated, spill(64), spill(0)},
      {"brw.ra-value", "tgl", kAllocated, "mov(16) g8:ud=v1, 1:ud\n(+f0.0) " + define + use,
       define + "(+f0.0) " + define + use},
  };
}

TEST(Validator, EachRuleIsBrokenByItsCaseAndKeptByTheNearMiss) {
  std::set<std::string_view> tested;
  for (const auto& cases :
       {structure_cases(), memory_cases(), operand_cases(), allocation_cases()}) {
    for (const Case& c : cases) {
      EXPECT_EQ(broken_rules(*shader_of(c.device, c.phase, c.broken)), std::set{c.rule})
          << c.broken;
      EXPECT_EQ(broken_rules(*shader_of(c.kept_device, c.kept_phase, c.kept)),
                std::set<std::string_view>())
          << c.kept;
      tested.insert(c.rule);
    }
  }
  for (const Rule& rule : ir_rules()) EXPECT_TRUE(tested.contains(rule.id)) << rule.id;
}

TEST(Validator, FindsAStaleGraph) {
  const auto shader = shader_of("tgl", kEarly, "(+f0.0) if(16)\nendif(16)\nmov(16) v1:f, v2:f");
  shader->cfg();
  EXPECT_TRUE(validate(*shader).empty());
  std::swap(shader->insts[1], shader->insts[2]);
  EXPECT_EQ(broken_rules(*shader), std::set<std::string_view>{"brw.cfg"});
}

TEST(Validator, NamesStageInstructionAndBothSides) {
  const Findings findings = validate(*shader_of("tgl", kEarly, "mov(16) v1:f, v2:f, v2:f"));
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].line, 5U);
  EXPECT_EQ(findings[0].describe(),
            "[brw.mov-sources] compute shader, SIMD16: the number of sources (expected 1, found "
            "2), in phase "
            "AFTER_NIR\n    mov(16) v1:f, v2:f, v2:f");
}

#endif

}  // namespace
}  // namespace caprock::brw
