#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "intel/visa/finalizer.h"
#include "util/file.h"

namespace caprock::visa {
namespace {

constexpr std::string_view kStart = R"(.version 4.1
.kernel "k"
.decl V1 v_type=G type=d num_elts=16 align=GRF
.decl P1 v_type=P num_elts=16
)";

struct Refusal {
  std::string_view line;
  Status status;
  std::string_view message;
};

constexpr Refusal kRefusals[] = {
    {"mov (M1, 8) V2(0,0)<1> 0x1:d", Status::bad_input, "f:5:13: error: undeclared variable 'V2'"},
    {"mov (M1, 8) V1(0,0)<1> 0x1", Status::bad_input, "f:5:27: error: expected ':'"},
    {"mov (M1, 8 V1(0,0)<1> 0x1:d", Status::bad_input, "f:5:12: error: expected ')'"},
    {"mov (M2, 8) V1(0,0)<1> 0x1:d", Status::bad_input, "cannot start at channel 4"},
    {"mov (M1, 16) V1(1,0)<1> 0x1:d", Status::bad_input,
     "f:5:14: error: the operand ends at byte 96"},
    {"mov (M1, 8) 0x1:d 0x1:d", Status::bad_input, "expected a variable"},
    {"(P1) mov (M5, 16) V1(0,0)<1> 0x1:d", Status::bad_input, "too few for channels 16 to 31"},
    {"  frobnicate (M1, 8)", Status::bad_input, "f:5:3: error: unknown opcode \"frobnicate\""},
    {"cmp.xx (M1, 8) P1 V1(0,0)<1;1,0> 0x1:d", Status::bad_input,
     "f:5:1: error: cmp cannot have the suffix '.xx'"},
    {"sqrt (M1, 8) V1(0,0)<1> V1(0,0)<1;1,0>", Status::bad_input, "cannot take the type d"},
    {"goto (M1, 1) nowhere", Status::bad_input, "f:5:14: error: undefined label 'nowhere'"},
    {"call (M1, 8) f\nret (M1, 1)\n.function \"f\"\ncall (M1, 8) f", Status::bad_input,
     "recursive"},
    {"svm_gather.4.4 (M1, 8) V1.0 V1.0", Status::bad_input, "needs 128 aligned bytes of V1"},
    {".decl V1 v_type=G type=d num_elts=1", Status::bad_input, "declared twice"},
    {".decl V3 v_type=G type=d num_elts=1 alias=<V1, 64>", Status::bad_input,
     "does not start on an element inside V1"},
    {"media_ld.0 (8,8) T6 0 0x0:uw 0x0:uw V1.0", Status::unsupported,
     "f:5:1: error: the vISA opcode 'media_ld'"},
    {"add3 (M1, 8) V1(0,0)<1> 0x1:d 0x1:d 0x1:d", Status::unsupported, "add3"},
    {"mov (M1, 8) V1(0,0)<1> %arg(0,0)<1;1,0>", Status::unsupported, "%arg"},
};

Program finalize_text(std::string_view text, std::string_view device = "tgl") {
  Kernel kernel(32);
  read_kernel(text, kernel);
  CompileContext context;
  return finalize(kernel, *intel::find_device(device), {}, context).program;
}

TEST(VisaReader, RefusalsNameThePlaceAndTheCause) {
  for (const Refusal& refusal : kRefusals) {
    try {
      finalize_text(fmt::format("{}{}\nret (M1, 1)\n", kStart, refusal.line));
      ADD_FAILURE() << refusal.line;
    } catch (const Error& error) {
      EXPECT_EQ(error.status, refusal.status) << refusal.line;
      EXPECT_THAT(error.describe("f"), testing::HasSubstr(std::string(refusal.message)));
    }
  }
}

std::string example() {
  return read_file(std::string(std::getenv("CAPROCK_SOURCE_DIR")) +
                   "/examples/matmul_bf16.visaasm");
}

TEST(VisaReader, PrintedAndWindowsTextGiveTheSameCode) {
  const std::string text = example();
  Kernel kernel(32);
  read_kernel(text, kernel);
  std::string windows = "\xef\xbb\xbf";
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  const std::vector<uint8_t> code = finalize_text(text, "dg2").code;
  EXPECT_EQ(finalize_text(print_kernel(kernel), "dg2").code, code);
  EXPECT_EQ(finalize_text(windows, "dg2").code, code);
}

TEST(VisaReader, TextCutShortIsBadInput) {
  const std::string text = example();
  for (size_t length = 0; length + 2 < text.size(); length += 13) {
    Kernel kernel(32);
    EXPECT_THROW(read_kernel(std::string_view(text).substr(0, length), kernel), Error) << length;
  }
}

TEST(VisaOptions, TakeIgcsSpellings) {
  Options options;
  parse_options(" -nocopyprop  -TotalGRFNum 64 -nolvn -verifyMode warn", options);
  EXPECT_TRUE(!options.propagate_copies && options.register_count == 64 &&
              options.verify_mode == VerifyMode::warn);
  EXPECT_THROW(parse_options("-nosuchoption", options), Error);
  EXPECT_THROW(parse_options("-TotalGRFNum", options), Error);
}

}  // namespace
}  // namespace caprock::visa
