#include "intel/visa/verify/verifier.h"

#include <filesystem>
#include <set>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "intel/visa/finalizer.h"
#include "intel/visa/g4/text.h"
#include "util/file.h"

#ifndef NDEBUG

namespace caprock::visa::g4 {
namespace {

using testing::HasSubstr;

// A, B, C and D are far apart; N lies on A's second register.
constexpr std::string_view kVariables = R"(
.decl A grf 512 at=256
.decl B grf 512 at=1024
.decl C grf 512 at=1536
.decl D grf 512 at=2048
.decl A2 grf 64 alias=A+64
.decl N grf 32 at=288
.decl LAST grf 32 fixed=3584
.decl P flag 32 at=0
.decl Q flag 32 at=32
)";

std::unique_ptr<Kernel> parse(std::string_view platform, std::string_view pass,
                              std::string_view body) {
  return parse_kernel(
      fmt::format(".platform {}\n.after {}{}{}\n", platform, pass, kVariables, body),
      Platform(*intel::find_device("tgl")));
}

std::set<std::string_view> broken_rules(const Kernel& kernel) {
  std::set<std::string_view> rules;
  for (const Finding& finding : verify_kernel(kernel, kernel.last_pass)) rules.insert(finding.rule);
  return rules;
}

// `body` has a `$`, where one text breaks the rule and the other keeps them all.
struct Case {
  std::string_view rule;
  std::string_view platform;
  std::string_view pass;
  std::string_view body;
  std::string_view breaks;
  std::string_view keeps;
};

// clang-format off
constexpr Case kCases[] = {
  {"g4.opcode", "tgl", "translate", "$ (8|M0) A(0,0)<1>:f B(0,0)<1;1,0>:f C(0,0)<1;1,0>:f", "dp4", "mul"},
  {"g4.opcode", "$", "translate", "lrp (8|M0) A(0,0)<1>:f B(0,0)<1;1,0>:f C(0,0)<1;1,0>:f D(0,0)<1;1,0>:f", "icl", "skl"},
  {"g4.opcode", "$", "translate", "madm (4|M0) A(0,0)<1>:df B(0,0)<1;1,0>:df C(0,0)<1;1,0>:df D(0,0)<1;1,0>:df", "dg2", "pvc"},
  {"g4.pseudo", "tgl", "$", "pseudo_and (16|M0) P P Q", "regAlloc", "HWConformityChk"},
  {"g4.saturate", "tgl", "translate", "$.sat (8|M0) A(0,0)<1>:d B(0,0)<1;1,0>:d 0x1:d", "and", "add"},
  {"g4.bounds", "tgl", "translate", "mov (8|M0) A(0,0)<1>:d B(0,1)<2;1,0>:d$", "[4:67]", "[4:63]"},
  {"g4.bounds", "tgl", "translate", "mov (8|M0) A2(0,0)<1>:d$ 0x0:d", "[0:31]", "[64:95]"},
  {"g4.bounds", "tgl", "translate", "(P$) mov (8|M16) A(0,0)<1>:d 0x0:d", "[0:7]", "[16:23]"},
  {"g4.bounds", "tgl", "translate", "$ (8|M8) (lt)P[0:7] A(0,0)<1>:d B(0,0)<1;1,0>:d 0x0:d", "cmp", "sel"},
  {"g4.bounds", "tgl", "translate", "addc (8|M8) A(0,0)<1>:ud B(0,0)<1;1,0>:ud 0x1:ud {acc_dst=%acc0(0,0)<1>:ud$}", "[32:63]", "[0:31]"},
  {"g4.bounds", "tgl", "translate", "mac (8|M8) A(0,0)<1>:f B(0,0)<1;1,0>:f 0x0:f {acc_src=%acc0(0,0)<1;1,0>:f$}", "[0:31]", "[32:63]"},
  {"g4.bounds", "skl", "HWConformityChk", "pln (16|M0) A(0,0)<1>:f B(0,0)<0;1,0>:f C(0,0)<1;1,0>:f$", "[0:63]", "[0:127]"},
  {"g4.bounds", "tgl", "HWConformityChk", "pseudo_kill (1|M0) A2(0,0)<1>:d$", "[64:67]", "[0:511]"},
  {"g4.span", "tgl", "$", "mov (32|M0) A(0,0)<1>:d 0x0:d", "HWConformityChk", "dce"},
  {"g4.span", "$", "HWConformityChk", "mov (16|M0) A(0,0)<1>:d B(0,0)<2;1,0>:d", "dg2", "pvc"},
  {"g4.span", "tgl", "HWConformityChk", "$ B(0,0)<1;1,0>:d 0x3:d", "mul (16|M0) A(0,0)<2>:d", "madw (16|M0) A(0,0)<1>:d"},
  {"g4.send-bounds", "tgl", "regAlloc", "send.dc1 (8|M0) null:ud A2(0,0)<1;1,0>:ud$ null:ud {desc=0x4000000}", "[64:95]", "[64:127]"},
  {"g4.send-bounds", "tgl", "regAlloc", "send.dc1 (8|M0) null:ud N(0,0)<1;1,0>:ud$ null:ud {desc=0x4000000}", "[0:15]", "[0:31]"},
  {"g4.send-bounds", "tgl", "regAlloc", "send.dc1 (1|M0) B(0,0)<1>:ud$ A(0,0)<1;1,0>:ud null:ud {desc=0x2100000 bytes=4}", "[0:31]", "[0:3]"},
  {"g4.send-eot", "tgl", "regAlloc", "send.ts (8|M0) null:ud $(0,0)<1;1,0>:ud null:ud {desc=0x2000000 eot}", "A", "LAST"},
  {"g4.send-overlap", "tgl", "regAlloc", "send.dc1 (8|M0) null:ud A(0,0)<1;1,0>:ud A($,0)<1;1,0>:ud {desc=0x4000000 ex_desc=0x40}", "1", "2"},
  {"g4.send-overlap", "$", "regAlloc", "send.dc1 (8|M0) A(0,0)<1>:ud A(0,0)<1;1,0>:ud null:ud {desc=0x2100000}", "tgl send_overlap_wa=1", "tgl"},
  {"g4.dst-src-overlap", "tgl", "regAlloc", "mov (16|M0) A($,0)<1>:d A(1,0)<1;1,0>:d", "2", "1"},
  {"g4.dst-src-overlap", "$", "regAlloc", "mov (16|M0) A(0,0)<1>:d A(0,3)<0;1,0>:d", "tgl", "skl"},
  {"g4.align16", "skl", "regAlloc", "mad (4|M0) A(0,0)<1>:f B(0,1)<0;1,0>:f C(0,$)<1;1,0>:f D(0,0)<1;1,0>:f", "2", "4"},
  {"g4.align16", "skl", "regAlloc", "mad ($|M0) A(0,2)<1>:f B(0,0)<1;1,0>:f C(0,0)<1;1,0>:f D(0,0)<1;1,0>:f", "4", "2"},
  {"g4.align16", "skl", "regAlloc", "mad (4|M0) A(0,0)<1>:df B(0,1)<$>:df C(0,0)<1;1,0>:df D(0,0)<1;1,0>:df", "1;1,0", "2;2,0"},
  {"g4.acc-align", "tgl", "regAlloc", "mach (4|M0) A(0,4)<1>:d B(0,0)<1;1,0>:d 0x3:d {acc_src=%acc0(0,$)<1;1,0>:d}", "0", "4"},
  {"g4.acc-align", "tgl", "regAlloc", "mov (4|M0) A(0,$)<1>:d %acc0(0,0)<1;1,0>:d", "2", "4"},
  {"g4.vector-imm", "tgl", "regAlloc", "mov (8|M0) A(0,$)<1>:w 0x76543210:v", "4", "8"},
  {"g4.mme-align", "pvc", "regAlloc", "madm (4|M0) A(0,0).mme1<1>:df B(0,$).nomme<1;1,0>:df C(0,0).nomme<1;1,0>:df D(0,0).mme0<1;1,0>:df", "4", "0"},
  {"g4.acc-mov", "dg2", "translate", "mov (8|M0) A(0,0)<1>:$ %acc0(0,0)<1;1,0>:f", "d", "hf"},
  {"g4.acc-mov", "$", "translate", "mov (8|M0) %acc0(0,0)<1>:d A(0,0)<1;1,0>:ub", "dg2", "tgl"},
  {"g4.def-use", "tgl", "renameRegister", "mov (8|M0) A(0,0)<1>:d 0x1:d\nmov (8|M0) B(0,0)<1>:d A($,0)<1;1,0>:d @ src0<-0", "1", "0"},
  {"g4.def-use", "tgl", "localCopyPropagation", "mov (8|M0) A(0,0)<1>:d 0x1:d\n$mov (8|M0) A(0,0)<1>:d 0x2:d\nmov (8|M0) B(0,0)<1>:d A(0,0)<1;1,0>:d @ src0<-0", "", "(P) "},
  {"g4.def-use", "tgl", "cselPeepHoleOpt", "addc (8|M0) A(0,0)<1>:ud B(0,0)<1;1,0>:ud 0x1:ud {acc_dst=%acc0(0,0)<1>:ud}\naddc (8|M0) A(1,0)<1>:ud B(1,0)<1;1,0>:ud 0x1:ud {acc_dst=%acc0(0,0)<1>:ud}\nmov (8|M0) C(0,0)<1>:ud %acc0(0,0)<1;1,0>:ud @ src0<-$", "0", "1"},
  {"g4.lifetime", "tgl", "translate", "mov (8|M0) A(0,0)<1>:d 0x1:d\npseudo_kill (1|M0) $(0,0)<1>:d", "A2", "B"},
  {"g4.lifetime", "tgl", "translate", "lifetime_end (1|M0) A(0,0)<1;1,0>:d\n$mov (8|M0) B(0,0)<1>:d A(0,0)<1;1,0>:d", "", "B1:\n"},
  {"g4.dpas-form", "dg2", "translate", "$dpas.b.b.8x8 (8|M0) A(0,0)<1>:d null:d B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d", "(P) ", "(W) "},
  {"g4.dpas-form", "dg2", "translate", "dpas.b.b.8x8 (8|M0) A(0,0)<1>:d null:d $B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d", "-", ""},
  {"g4.dpas-form", "dg2", "translate", "dpas.b.b.8x1 (8|M0) A(0,0)<1>:d null:d B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d D(0,0)<$>:d", "8;8,1", "1;1,0"},
  {"g4.dpas-types", "dg2", "translate", "dpas.ub.s4.8x8 (8|M0) A(0,0)<1>:d null:d B(0,0)<1;1,0>:$ C(0,0)<1;1,0>:d", "ub", "ud"},
  {"g4.dpas-types", "$", "translate", "dpas.bf.bf.8x4 (8|M0) A(0,0)<1>:bf null:f B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d", "dg2", "pvc"},
  {"g4.dpas-types", "pvc", "translate", "dpas.tf32.tf32.8x8 (16|M0) A(0,0)<1>:$ null:f B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d", "d", "f"},
  {"g4.dpas-types", "pvc", "translate", "dpas.$.8x8 (16|M0) A(0,0)<1>:hf null:bf B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d", "hf8.hf8", "bf8.bf8"},
  {"g4.dpas-layout", "dg2", "regAlloc", "dpas.b.b.8x4 (8|M0) A(0,$)<1>:d null:d B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d", "4", "0"},
  {"g4.dpas-layout", "dg2", "regAlloc", "dpas.b.s4.8x4 (8|M0) A(0,0)<1>:d null:d B(0,0)<1;1,0>:d C(0,$)<1;1,0>:d", "2", "4"},
  {"g4.dpas-layout", "dg2", "regAlloc", "$.b.b.8x5 (8|M0) A(0,0)<1>:d null:d B(0,0)<1;1,0>:d C(0,0)<1;1,0>:d[0:95]", "dpas", "dpasw"},
  {"g4.bf-support", "$", "HWConformityChk", "mov (8|M0) A(0,0)<1>:bf B(0,0)<1;1,0>:f", "tgl", "dg2"},
  {"g4.bf-support", "dg2", "addSWSBInfo", "add (8|M0) A(0,0)<1>:bf B(0,0)<1;1,0>:bf C(0,0)<1;1,0>:$", "bf", "f"},
  {"g4.bf-support", "dg2", "HWConformityChk", "$ (8|M0) A(0,0)<1>:f B(0,0)<1;1,0>:bf", "rndd", "mov"},
  {"g4.bf-multiplier", "dg2", "HWConformityChk", "$ (8|M0) A(0,0)<1>:f B(0,0)<1;1,0>:f C(0,0)<1;1,0>:bf", "mul", "add"},
  {"g4.bf-multiplier", "dg2", "HWConformityChk", "mad (8|M0) A(0,0)<1>:f B(0,0)<1;1,0>:bf C(0,0)<1;1,0>:bf D(0,0)<1;1,0>:$", "bf", "f"},
  {"g4.bf-region", "dg2", "HWConformityChk", "mov (8|M0) A(0,$)<1>:bf B(0,0)<1;1,0>:f", "4", "8"},
  {"g4.bf-region", "dg2", "HWConformityChk", "mov (4|M0) A(0,$)<2>:bf B(0,0)<1;1,0>:f", "2", "1"},
  {"g4.bf-region", "dg2", "HWConformityChk", "add ($|M0) A(0,0)<1>:f B(0,3)<0;1,0>:bf 0x0:f", "8", "1"},
  {"g4.bf-exec-size", "$", "HWConformityChk", "mov (16|M0) A(0,0)<1>:bf B(0,0)<1;1,0>:f", "dg2", "pvc"},
  {"g4.ra-value", "tgl", "regAlloc", "mov (8|M0) A($,0)<1>:d 0x1:d\nmov (8|M0) N(0,0)<1>:d 0x2:d\nmov (8|M0) B(0,0)<1>:d A($,0)<1;1,0>:d", "1", "0"},
  {"g4.ra-value", "tgl", "regAlloc", "mov (8|M0) N(0,0)<1>:d 0x1:d\nB1:\nmov (8|M0) B(0,0)<1>:d N(0,0)<1;1,0>:d\nmov (8|M0) A($,0)<1>:d 0x2:d\n(P) jmpi (1|M0) {target=B1}\nB2:", "1", "2"},
  {"g4.ra-value", "tgl", "regAlloc", "mov (8|M0) N(0,0)<1>:d 0x1:d\n(P) goto (8|M0) {target=B2}\nB1:\n$mov (8|M0) A(1,0)<1>:d 0x2:d\ngoto (8|M0) {target=B3}\nB2:\nmov (8|M0) B(0,0)<1>:d N(0,0)<1;1,0>:d\nB3:", "(W) ", ""},
  {"g4.ra-value", "tgl", "regAlloc", ".decl T grf 32 at=96 holds=D+0\n.decl U grf 32 at=128 holds=D+0\nmov (8|M0) T(0,0)<1>:d 0x1:d\n(W) spill (8|M0) T(0,0)<1;1,0>:ud {bytes=32 offset=64}\n(W) fill (8|M0) U(0,0)<1>:ud {bytes=32 offset=$}\nmov (8|M0) B(0,0)<1>:d U(0,0)<1;1,0>:d", "32", "64"},
};
// clang-format on

std::string filled(std::string_view text, std::string_view filling) {
  std::string result;
  for (const char c : text) result += c == '$' ? filling : std::string_view(&c, 1);
  return result;
}

std::unique_ptr<Kernel> parse(const Case& test, std::string_view filling) {
  return parse(filled(test.platform, filling), filled(test.pass, filling),
               filled(test.body, filling));
}

TEST(G4Verifier, EachRuleBreaksAndHasANearMiss) {
  std::set<std::string_view> covered{"g4.owner"};
  for (const Case& test : kCases) {
    SCOPED_TRACE(test.body);
    covered.insert(test.rule);
    const std::unique_ptr<Kernel> broken = parse(test, test.breaks);
    EXPECT_THAT(broken_rules(*broken), testing::Contains(test.rule));
    EXPECT_THAT(broken_rules(*parse(test, test.keeps)), testing::IsEmpty());
    // A dump keeps the fault.
    EXPECT_EQ(broken_rules(*parse_kernel(print_kernel(*broken), broken->platform)),
              broken_rules(*broken));
  }
  EXPECT_EQ(covered.size(), verifier_rules().size());
}

TEST(G4Verifier, OnlyConstantsMayBeShared) {
  const auto kernel = parse(
      "tgl", "translate",
      "add (8|M0) A(0,0)<1>:d B(0,0)<1;1,0>:d 0x1:d\nadd (8|M0) C(0,0)<1>:d B(0,0)<1;1,0>:d 0x1:d");
  const Inst& first = *kernel->blocks[0]->insts.first();
  Inst& second = *first.next;
  second.operands[kSrc1] = first.operands[kSrc1];
  EXPECT_THAT(broken_rules(*kernel), testing::IsEmpty());
  second.operands[kSrc0] = first.operands[kSrc0];
  EXPECT_THAT(broken_rules(*kernel), testing::ElementsAre("g4.owner"));
  EXPECT_EQ(verify_inst(*kernel, first, Pass::translate).size(), 0);
  EXPECT_EQ(verify_inst(*kernel, second, Pass::translate).size(), 1);
}

void verify_broken_kernel(VerifyMode mode, const std::string& folder = "") {
  const auto kernel = parse("tgl", "translate", "and.sat (8|M0) A(0,0)<1>:d B(0,0)<1;1,0>:d 0x1:d");
  kernel->name = "k";
  CompileContext context;
  run_passes(*kernel, {}, {.verify_mode = mode, .dump_folder = folder}, context);
}

TEST(G4Verifier, OnlyAssertModeStops) {
  EXPECT_THROW(verify_broken_kernel(VerifyMode::assert_), ValidationError);
  testing::internal::CaptureStderr();
  verify_broken_kernel(VerifyMode::warn);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("g4.saturate"));
}

TEST(G4Verifier, DumpsAreNumberedAcrossThreads) {
  const std::string folder = testing::TempDir() + "g4verify" + std::to_string(getpid());
  const auto indices = [&] {
    std::set<uint64_t> found;
    const std::string text = read_file(folder + "/k.g4verify.dump.txt");
    for (size_t at = 0; (at = text.find("Index: ", at)) != std::string::npos; ++at)
      found.insert(std::stoull(text.substr(at + 7)));
    return found;
  };
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads)
      thread = std::jthread(verify_broken_kernel, VerifyMode::append_dump, folder);
  }
  EXPECT_EQ(indices().size(), 4);
  verify_broken_kernel(VerifyMode::new_dump, folder);
  EXPECT_EQ(indices().size(), 1);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace caprock::visa::g4

#endif
