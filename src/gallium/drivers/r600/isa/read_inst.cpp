// One instruction of a listing, with the names of opcodes.xml.

#include <algorithm>
#include <bit>
#include <limits>

#include "compiler/isaspec/listing.h"
#include "gallium/drivers/r600/isa/listing.h"

namespace caprock::r600 {
namespace {

template <class Info>
decltype(Info::value) read_named(Lexer& lexer, std::span<const Info> values,
                                 std::string_view what) {
  const Info* info = isaspec::find_named(values, lexer.peek().text);
  if (!info) lexer.fail_expected(what);
  lexer.next();
  return info->value;
}

// The place of the next word among `words`.
unsigned read_word(Lexer& lexer, std::span<const std::string_view> words, std::string_view what) {
  const Lexer start = lexer;
  const auto found = std::find(words.begin(), words.end(), lexer.expect_word(what, "]"));
  if (found == words.end()) start.fail_expected(what);
  return found - words.begin();
}

// `R12`: a prefix and a number below `count`.
std::optional<unsigned> accept_numbered(Lexer& lexer, std::string_view prefix, unsigned count) {
  const std::string_view name = lexer.peek().text;
  if (!name.starts_with(prefix)) return std::nullopt;
  const std::optional<uint64_t> number = parse_unsigned(name.substr(prefix.size()));
  if (!number) return std::nullopt;
  if (*number >= count) lexer.fail_expected(fmt::format("{0}0 to {0}{1}", prefix, count - 1));
  lexer.next();
  return *number;
}

unsigned read_numbered(Lexer& lexer, std::string_view prefix, unsigned count) {
  const std::optional<unsigned> number = accept_numbered(lexer, prefix, count);
  if (!number) lexer.fail_expected(fmt::format("{0}0 to {0}{1}", prefix, count - 1));
  return *number;
}

// `NAME:12`.
template <class T>
bool accept_number(Lexer& lexer, std::string_view name, T& member, int bias = 0) {
  if (!lexer.accept(name)) return false;
  lexer.expect(":");
  using Limits = std::numeric_limits<T>;
  member = static_cast<T>(
      lexer.expect_signed("a number", Limits::min() + bias, Limits::max() + bias) - bias);
  return true;
}

template <class T>
bool accept_flag(Lexer& lexer, std::string_view name, T& member, T value = true) {
  if (!lexer.accept(name)) return false;
  member = value;
  return true;
}

IndexMode read_index_suffix(Lexer& lexer) {
  if (!lexer.accept("+")) return IndexMode::none;
  return read_numbered(lexer, "CF_IDX", 2) ? IndexMode::index1 : IndexMode::index0;
}

// `R3`, `T0` or `R[3+AR]`. Only ALU instructions have an `index_mode`; others add AL.
uint8_t read_register(Lexer& lexer, bool& relative, uint8_t* index_mode = nullptr) {
  if (const auto temporary = accept_numbered(lexer, "T", kNumGprs - kFirstClauseTemp))
    return kFirstClauseTemp + *temporary;
  if (!lexer.accept("R")) return read_numbered(lexer, "R", kNumGprs);
  relative = true;
  lexer.expect("[");
  const uint8_t gpr = lexer.expect_unsigned("a register number", kNumGprs - 1);
  lexer.expect("+");
  if (index_mode)
    *index_mode = read_word(lexer, kIndexNames, "an index register");
  else
    lexer.expect("AL");
  lexer.expect("]");
  return gpr;
}

// A dot, then one of `letters` for each of `chosen`.
void read_letters(Lexer& lexer, std::string_view letters, std::span<uint8_t> chosen) {
  lexer.expect(".");
  const std::string what = fmt::format("{} of '{}'", chosen.size(), letters);
  const Lexer start = lexer;
  const std::string_view word = lexer.expect_word(what, ",|/");
  if (word.size() != chosen.size() || word.find_first_not_of(letters) != std::string_view::npos)
    start.fail_expected(what);
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = letters.find(word[i]);
}

void read_channel(Lexer& lexer, uint8_t& channel) {
  read_letters(lexer, kChannelNames, {&channel, 1});
}

void read_write(Lexer& lexer, CfInst& inst) {
  const CfKind kind = inst.info().kind;
  inst.type = kind == CfKind::export_ ? read_word(lexer, kExportNames, "PIXEL, POS or PARAM")
                                      : read_word(lexer, kWriteNames, "a kind of write");
  if (kind == CfKind::rat) {
    inst.rat_id = read_numbered(lexer, "RAT", 16);
    inst.rat_index = read_index_suffix(lexer);
    inst.rat_op = read_named(lexer, rat_op_values(), "a RAT operation");
  } else {
    inst.array_base = lexer.expect_unsigned("a destination", UINT16_MAX);
  }
  inst.gpr = read_register(lexer, inst.gpr_rel);
  if (kind == CfKind::export_) {
    inst.elem_size = kVectorElement;
    return read_letters(lexer, kSelectNames, inst.swizzle);
  }
  const Lexer start = lexer;
  std::array<uint8_t, kChannels> written{};
  read_letters(lexer, "xyzw_", written);
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    if (written[channel] != channel && written[channel] != kChannels)
      start.fail("a write has a mask and no swizzle");
    inst.comp_mask |= (written[channel] == channel) << channel;
  }
  if (!(inst.type & kWriteIndexed)) return;
  lexer.expect("@");
  inst.index_gpr = accept_numbered(lexer, "T", 4).value_or(kNumGprs);
  inst.index_gpr = inst.index_gpr == kNumGprs ? read_numbered(lexer, "R", kNumGprs)
                                              : kFirstClauseTemp + inst.index_gpr;
}

// `KC0[CB1:0-31]`.
bool accept_lock(Lexer& lexer, CfInst& inst) {
  const std::optional<unsigned> set = accept_numbered(lexer, "KC", kKcacheSets);
  if (!set) return false;
  KcacheLock& lock = inst.kcache[*set];
  const bool has_lines = lexer.accept("[");
  if (has_lines) lock.bank = read_numbered(lexer, "CB", kNumConstantBuffers);
  lock.bank_index = read_index_suffix(lexer);
  if (!has_lines) return true;
  lexer.expect(":");
  const Token start = lexer.peek();
  const uint64_t first = lexer.expect_unsigned("a constant", kConstantsPerBuffer - 1);
  lexer.expect("-");
  const uint64_t count = lexer.expect_unsigned("a constant") + 1 - first;
  if (first % kKcacheLine || (count != kKcacheLine && count != 2 * kKcacheLine))
    Lexer::fail_at(start, "a set is one or two whole lines of {} constants", kKcacheLine);
  lock.first_line = first / kKcacheLine;
  lock.lines = count / kKcacheLine;
  if (lexer.accept("+")) {
    lexer.expect("AL");
    lock.lines = 3;
  }
  lexer.expect("]");
  return true;
}

bool accept_option(Lexer& lexer, CfInst& inst) {
  if (inst.info().kind >= CfKind::export_ &&
      (accept_number(lexer, "ES", inst.elem_size) || accept_number(lexer, "AS", inst.array_size) ||
       accept_number(lexer, "BURST", inst.burst_count, 1) || accept_flag(lexer, "MARK", inst.mark)))
    return true;
  return accept_lock(lexer, inst) || accept_number(lexer, "POP", inst.pop_count) ||
         accept_number(lexer, "COND", inst.cond) ||
         accept_number(lexer, "CF_CONST", inst.cf_const) ||
         accept_flag(lexer, "VPM", inst.valid_pixel_mode) ||
         accept_flag(lexer, "WQM", inst.whole_quad_mode) ||
         accept_flag(lexer, "NO_BARRIER", inst.barrier, false) ||
         accept_flag(lexer, "EOP", inst.end_of_program);
}

// `[0x3f800000].y`, `[-3]` or `[1.5]`. It moves to another channel if its own is taken.
void read_literal(Lexer& lexer, AluSource& source, Literals& literals) {
  const Token start = lexer.peek();
  Lexer ahead = lexer;
  ahead.accept("-");
  const uint32_t bits =
      parse_unsigned(ahead.peek().text)
          ? static_cast<uint32_t>(lexer.expect_signed("a number", INT32_MIN, UINT32_MAX))
          : std::bit_cast<uint32_t>(static_cast<float>(lexer.expect_float("a number")));
  lexer.expect("]");
  source.sel = sel::kLiteral;
  if (lexer.at(".")) read_channel(lexer, source.chan);
  if (literals[source.chan].value_or(bits) != bits) {
    auto* place = std::find(literals.begin(), literals.end(), bits);
    if (place == literals.end()) place = std::find(literals.begin(), literals.end(), std::nullopt);
    if (place == literals.end())
      Lexer::fail_at(start, "a group has room for {} literals", kMaxLiterals);
    source.chan = place - literals.begin();
  }
  literals[source.chan] = bits;
}

bool accept_source_name(Lexer& lexer, AluSource& source) {
  Lexer ahead = lexer;
  if (ahead.at_line_end() || ahead.at("|") || ahead.at(",")) return false;
  const SourceName* named =
      isaspec::find_named<SourceName>(kSourceNames, ahead.expect_word("a source", ",|/"));
  if (!named) return false;
  source.sel = named->sel;
  lexer = ahead;
  return true;
}

void read_source_value(Lexer& lexer, AluInst& inst, AluSource& source, Literals& literals) {
  if (accept_source_name(lexer, source)) return;
  if (lexer.accept("[")) return read_literal(lexer, source, literals);
  if (const auto number = accept_numbered(lexer, "SEL", 512)) {
    source.sel = *number;
    if (source.is_literal()) lexer.fail("a literal is written as [0x1]");
    return;
  }
  if (const auto set = accept_numbered(lexer, "KC", kKcacheSets)) {
    lexer.expect("[");
    source.sel = sel::kcache(*set, lexer.expect_unsigned("a constant", 2 * kKcacheLine - 1));
    source.rel = lexer.accept("+");
    if (source.rel) inst.index_mode = read_word(lexer, kIndexNames, "an index register");
    lexer.expect("]");
  } else if (const auto parameter = accept_numbered(lexer, "Param", kNumParameters)) {
    source.sel = sel::kParameter0 + *parameter;
  } else if (lexer.accept("PV")) {
    source.sel = sel::kPreviousVector;
  } else if (lexer.peek().text.find_first_of("RT") == 0) {
    source.sel = read_register(lexer, source.rel, &inst.index_mode);
  } else {
    lexer.fail_expected("a source; a literal stands in brackets, as in [2.0]");
  }
  read_channel(lexer, source.chan);
}

void read_source(Lexer& lexer, AluInst& inst, AluSource& source, Literals& literals) {
  if (accept_source_name(lexer, source)) return;  // -1 is not the negation of 1.
  source.neg = lexer.accept("-");
  source.abs = lexer.accept("|");
  read_source_value(lexer, inst, source, literals);
  if (source.abs) lexer.expect("|");
}

// `MUL_IEEE*2_sat`.
AluInst read_alu_name(Lexer& lexer) {
  const Lexer start = lexer;
  std::string_view name = lexer.expect_word("an ALU instruction", "");
  const auto strip = [&name](std::string_view ending) {
    const bool found = name.ends_with(ending);
    if (found) name.remove_suffix(ending.size());
    return found;
  };
  AluInst inst;
  inst.clamp = strip("_sat");
  for (uint8_t scale = 1; scale < std::size(kScaleNames) && !inst.omod; ++scale)
    if (strip(kScaleNames[scale])) inst.omod = scale;
  const AluInfo* info = isaspec::find_named(alu_op_values(), name);
  if (!info) start.fail_expected("an ALU instruction");
  inst.op = info->value;
  return inst;
}

bool accept_option(Lexer& lexer, AluInst& inst) {
  return (inst.op == AluOp::mova_int && accept_number(lexer, "MOVA_DST", inst.dst_gpr)) ||
         accept_number(lexer, "LDS_OFFSET", inst.lds_offset) ||
         accept_number(lexer, "BS", inst.bank_swizzle) ||
         accept_flag(lexer, "UPDATE_EXEC_MASK", inst.update_exec_mask) ||
         accept_flag(lexer, "UPDATE_PRED", inst.update_pred) ||
         accept_flag(lexer, "PRED_SEL_ZERO", inst.pred_sel, PredicateSelect::zero) ||
         accept_flag(lexer, "PRED_SEL_ONE", inst.pred_sel, PredicateSelect::one);
}

bool accept_indexed(Lexer& lexer, std::string_view name, uint8_t& number, IndexMode& index) {
  if (!accept_number(lexer, name, number)) return false;
  index = read_index_suffix(lexer);
  return true;
}

bool accept_texture_option(Lexer& lexer, FetchInst& inst) {
  if (lexer.accept("CT")) {
    lexer.expect(":");
    const std::string_view letters = lexer.peek().text;
    if (letters.size() != kChannels || letters.find_first_not_of("NU") != std::string_view::npos)
      lexer.fail_expected("N or U for each of four coordinates");
    for (unsigned i = 0; i < kChannels; ++i) inst.normalized[i] = letters[i] == 'N';
    lexer.next();
    return true;
  }
  return accept_indexed(lexer, "RID", inst.resource, inst.resource_index) ||
         accept_indexed(lexer, "SID", inst.sampler, inst.sampler_index) ||
         accept_number(lexer, "MOD", inst.inst_mod) || accept_number(lexer, "LB", inst.lod_bias) ||
         accept_number(lexer, "OX", inst.texel_offset[0]) ||
         accept_number(lexer, "OY", inst.texel_offset[1]) ||
         accept_number(lexer, "OZ", inst.texel_offset[2]);
}

bool accept_format(Lexer& lexer, FetchInst& inst) {
  if (!lexer.accept("FMT")) return false;
  lexer.expect("(");
  uint8_t number_format = 0;
  while (accept_number(lexer, "DTA", inst.data_format) ||
         accept_number(lexer, "NUM", number_format) ||
         accept_number(lexer, "COMP", inst.format_signed) ||
         accept_number(lexer, "MODE", inst.srf_mode)) {
  }
  inst.num_format = static_cast<NumFormat>(number_format);
  lexer.expect(")");
  return true;
}

bool accept_option(Lexer& lexer, FetchInst& inst) {
  if (accept_flag(lexer, "WHOLE_QUAD", inst.whole_quad)) return true;
  if (inst.info().kind == FetchKind::texture) return accept_texture_option(lexer, inst);
  if (accept_format(lexer, inst) || accept_number(lexer, "SWAP", inst.endian_swap)) return true;
  if (inst.info().kind == FetchKind::scratch)
    return accept_flag(lexer, "INDEXED", inst.indexed) ||
           accept_flag(lexer, "UNCACHED", inst.uncached) ||
           accept_number(lexer, "ARRAY_BASE", inst.array_base) ||
           accept_number(lexer, "ARRAY_SIZE", inst.array_size);
  return accept_indexed(lexer, "RID", inst.resource, inst.resource_index) ||
         accept_number(lexer, "OFFSET", inst.offset) ||
         accept_number(lexer, "MFC", inst.mega_fetch_count) ||
         accept_flag(lexer, "NO_STRIDE", inst.no_stride) ||
         accept_flag(lexer, "UCF", inst.use_const_fields);
}

template <class Inst>
Inst with_options(Lexer& lexer, Inst inst) {
  while (accept_option(lexer, inst)) {
  }
  if (!lexer.at_line_end() && !lexer.at("bits"))
    lexer.fail_expected(fmt::format("an option of {}", inst.info().name));
  return inst;
}

}  // namespace

CfInst read_cf(Lexer& lexer, Destination& destination) {
  CfInst inst{.op = read_named(lexer, cf_op_values(), "an instruction"), .barrier = true};
  const CfInfo& info = inst.info();
  if (info.kind == CfKind::alu || info.kind == CfKind::fetch) {
    if (lexer.at(TokenKind::number))
      destination.length = lexer.expect_unsigned("a length", UINT32_MAX);
    if (lexer.accept("@")) destination.target = isaspec::JumpTargets::read_target(lexer);
  } else if (info.jumps) {
    lexer.expect("@");
    destination.target = isaspec::JumpTargets::read_target(lexer);
  } else if (info.kind >= CfKind::export_) {
    read_write(lexer, inst);
  }
  return with_options(lexer, inst);
}

AluInst read_alu(Lexer& lexer, Literals& literals) {
  AluInst inst = read_alu_name(lexer);
  const Token destination = lexer.peek();
  inst.write = !lexer.accept("__");
  if (inst.write) inst.dst_gpr = read_register(lexer, inst.dst_rel, &inst.index_mode);
  if (inst.write != inst.writes_gpr())
    Lexer::fail_at(destination, "{} {} writes a register", inst.info().name,
                   inst.write ? "never" : "always");
  read_channel(lexer, inst.dst_chan);
  for (unsigned i = 0; i < inst.info().sources; ++i) {
    lexer.expect(",");
    read_source(lexer, inst, inst.src[i], literals);
  }
  return with_options(lexer, inst);
}

FetchInst read_fetch(Chip chip, Lexer& lexer) {
  FetchInst inst{.op = read_named(lexer, fetch_op_values(), "a fetch instruction")};
  const FetchKind kind = inst.info().kind;
  if (kind == FetchKind::buffer) {
    inst.fetch_type = kFetchNoIndexOffset;
    inst.mega_fetch = chip == Chip::cypress;
  } else if (kind == FetchKind::scratch) {
    inst.elem_size = kVectorElement;
  }
  inst.dst_gpr = read_register(lexer, inst.dst_rel);
  read_letters(lexer, kSelectNames, inst.dst_sel);
  lexer.expect(",");
  inst.src_gpr = read_register(lexer, inst.src_rel);
  read_letters(lexer, kSelectNames,
               std::span(inst.src_sel).first(kind == FetchKind::texture ? kChannels : 1));
  return with_options(lexer, inst);
}

}  // namespace caprock::r600
