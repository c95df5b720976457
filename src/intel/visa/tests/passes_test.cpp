#include <gtest/gtest.h>

#include "intel/visa/finalizer.h"
#include "intel/visa/g4/text.h"

namespace caprock::visa::g4 {
namespace {

constexpr std::string_view kVariables = R"(
.decl A grf 256
.decl B grf 256
.decl C grf 256
.decl T grf 256
.decl H grf 32 header
.decl I grf 32 header
.decl P flag 16
)";

// The instructions after a pass, without their edges. C is what the kernel is for.
std::string after(std::string_view device, const std::string& pass, std::string_view body) {
  const auto kernel =
      parse_kernel(fmt::format("{}{}\npseudo_use (1|M0) C(0,0)<1;1,0>:d\n", kVariables, body),
                   Platform(*intel::find_device(device)));
  CompileContext context;
  run_passes(*kernel, {&pass, 1}, {}, context);
  std::string text;
  for (const Block* block : kernel->blocks)
    for (const Inst& inst : block->insts)
      if (inst.op != Op::pseudo_use) text += (text.empty() ? "" : "\n") + to_string(*kernel, inst);
  return text;
}

// An empty `expected` means no change.
struct Case {
  std::string_view device;
  std::string_view pass;
  std::string_view body;
  std::string_view expected;
};

// clang-format off
constexpr Case kCases[] = {
  {"tgl", "localCopyPropagation",
   "mov (8|M0) T(0,0)<1>:d A(0,0)<1;1,0>:uw\nadd (8|M0) C(0,0)<1>:d T(0,0)<1;1,0>:d 0x1:d",
   "add (8|M0) C(0,0)<1>:d A(0,0)<1;1,0>:uw 0x1:d"},
  {"tgl", "localCopyPropagation",
   "mov (8|M0) T(0,0)<1>:f -A(0,0)<1;1,0>:f\nadd (8|M0) C(0,0)<1>:f (abs)T(0,0)<1;1,0>:f -T(0,0)<1;1,0>:f",
   "add (8|M0) C(0,0)<1>:f (abs)A(0,0)<1;1,0>:f A(0,0)<1;1,0>:f"},
  // The source changes in between.
  {"tgl", "localCopyPropagation",
   "mov (8|M0) T(0,0)<1>:d C(0,0)<1;1,0>:d\nmov (1|M0) C(0,3)<1>:d 0x0:d\nadd (8|M0) C(1,0)<1>:d T(0,0)<1;1,0>:d 0x1:d", ""},
  // Channels that are off keep the zeros.
  {"tgl", "localCopyPropagation",
   "(W) mov (8|M0) T(0,0)<1>:d 0x0:d\nmov (8|M0) T(0,0)<1>:d A(0,0)<1;1,0>:d\n(W) add (4|M0) C(0,0)<1>:d T(0,0)<1;1,0>:d T(0,4)<1;1,0>:d", ""},
  {"tgl", "localDefHoisting",
   "add (8|M0) T(0,0)<1>:f A(0,0)<1;1,0>:f B(0,0)<1;1,0>:f\nmov.sat (8|M0) C(1,0)<1>:f T(0,0)<1;1,0>:f",
   "add.sat (8|M0) C(1,0)<1>:f A(0,0)<1;1,0>:f B(0,0)<1;1,0>:f"},
  {"tgl", "localDefHoisting",
   "not (8|M0) T(0,0)<1>:d A(0,0)<1;1,0>:d\nnot (8|M0) C(1,0)<1>:d C(0,0)<1;1,0>:d\nmov (8|M0) C(0,0)<1>:d T(0,0)<1;1,0>:d", ""},
  {"tgl", "renameRegister",
   "not (8|M0) C(1,0)<1>:d A(0,0)<1;1,0>:d\nadd (8|M0) C(1,0)<1>:d C(1,0)<1;1,0>:d 0x1:d",
   "not (8|M0) %t9(0,0)<1>:d A(0,0)<1;1,0>:d\nadd (8|M0) C(1,0)<1>:d %t9(0,0)<1;1,0>:d 0x1:d"},
  {"tgl", "reassociateConst",
   "add (8|M0) T(0,0)<1>:d A(0,0)<1;1,0>:d 0x5:d\nadd (8|M0) C(0,0)<1>:d T(0,0)<1;1,0>:d 0xffff:w",
   "add (8|M0) C(0,0)<1>:d A(0,0)<1;1,0>:d 0x4:d"},
  {"tgl", "reassociateConst",
   "add (8|M0) T(0,0)<1>:f A(0,0)<1;1,0>:f 0x3f800000:f\nadd (8|M0) C(0,0)<1>:f T(0,0)<1;1,0>:f 0x3f800000:f", ""},
  {"dg2", "localInstCombine",
   "add (8|M0) T(0,0)<1>:d A(0,0)<1;1,0>:d 0x5:d\nadd (8|M0) C(0,0)<1>:d T(0,0)<1;1,0>:d B(0,0)<1;1,0>:d",
   "add3 (8|M0) C(0,0)<1>:d A(0,0)<1;1,0>:d B(0,0)<1;1,0>:d 0x5:d"},
  {"dg2", "localInstCombine",
   "and (8|M0) T(0,0)<1>:d A(0,0)<1;1,0>:d -B(0,0)<1;1,0>:d\nor (8|M0) C(0,0)<1>:d T(0,0)<1;1,0>:d B(1,0)<1;1,0>:d",
   "bfn (8|M0) C(0,0)<1>:d A(0,0)<1;1,0>:d B(0,0)<1;1,0>:d B(1,0)<1;1,0>:d {table=0xf2}"},
  {"tgl", "cselPeepHoleOpt",
   "cmp (8|M0) (lt)P null:f T(0,0)<1;1,0>:f 0x0:f\n(~P) sel (8|M0) C(0,0)<1>:f A(0,0)<1;1,0>:f B(0,0)<1;1,0>:f",
   "csel (8|M0) (lt) C(0,0)<1>:f B(0,0)<1;1,0>:f A(0,0)<1;1,0>:f T(0,0)<1;1,0>:f"},
  {"tgl", "cleanMessageHeader",
   "(W) mov (8|M0) H(0,0)<1>:ud A(0,0)<1;1,0>:ud\n(W) send.gtwy (1|M0) null:ud H(0,0)<1;1,0>:ud null:ud {desc=0x2000004 ex_desc=0x0}\n"
   "(W) mov (8|M0) I(0,0)<1>:ud A(0,0)<1;1,0>:ud\n(W) send.gtwy (1|M0) null:ud I(0,0)<1;1,0>:ud null:ud {desc=0x2000004 ex_desc=0x0}",
   "(W) mov (8|M0) H(0,0)<1>:ud A(0,0)<1;1,0>:ud\n(W) send.gtwy (1|M0) null:ud H(0,0)<1;1,0>:ud null:ud {desc=0x2000004 ex_desc=0x0}\n"
   "(W) send.gtwy (1|M0) null:ud H(0,0)<1;1,0>:ud null:ud {desc=0x2000004 ex_desc=0x0}"},
  {"tgl", "mergeInstructions",
   "(W) mov (1|M0) C(0,0)<1>:d A(0,2)<0;1,0>:d\n(W) mov (1|M0) C(0,1)<1>:d A(0,3)<0;1,0>:d",
   "(W) mov (2|M0) C(0,0)<1>:d A(0,2)<1;1,0>:d"},
  {"tgl", "HWConformityChk",
   "(P) add (16|M0) C(0,0)<2>:d 0x1:d A(0,0)<1;1,0>:d",
   "(P) add (8|M0) C(0,0)<2>:d A(0,0)<1;1,0>:d 0x1:d\n(P) add (8|M8) C(2,0)<2>:d A(1,0)<1;1,0>:d 0x1:d"},
  {"dg2", "HWConformityChk",
   "mov (8|M0) C(0,0)<1>:f A(0,0)<1;1,0>:w",
   "mov (8|M0) %t9(0,0)<2>:w A(0,0)<1;1,0>:w\nmov (8|M0) C(0,0)<1>:f %t9(0,0)<2;1,0>:w"},
  // A jump that would pass waiting channels stays a goto.
  {"tgl", "processGoto",
   "(P) goto (8|M0) {target=B2}\nB1:\ngoto (1|M0) {target=B3}\nB2:\nmov (8|M0) C(0,0)<1>:d 0x0:d\nB3:\n(P) goto (1|M0) {target=B3}\nB4:",
   "(P) goto (8|M0) {target=B2}\ngoto (8|M0) {target=B3}\njoin (8|M0)\nmov (8|M0) C(0,0)<1>:d 0x0:d\njoin (8|M0)\n(W) (P) jmpi (1|M0) {target=B3}"},
};
// clang-format on

TEST(G4Passes, TextInTextOut) {
  for (const Case& test : kCases)
    EXPECT_EQ(after(test.device, std::string(test.pass), test.body),
              test.expected.empty() ? test.body : test.expected)
        << test.pass;
}

}  // namespace
}  // namespace caprock::visa::g4
