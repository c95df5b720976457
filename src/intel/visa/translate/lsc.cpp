#include <algorithm>
#include <bit>

#include "intel/visa/translate/translator.h"
#include "util/bits.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

using intel::LscAddressType;
using intel::LscDataSize;
using intel::LscMessage;
using intel::LscOp;
using intel::Sfid;

LscOp lsc_op(Op op) {
  const int place = static_cast<int>(op) - static_cast<int>(Op::lsc_load);
  return static_cast<LscOp>(is_lsc_atomic(op) ? place + 4 : 2 * place);
}

LscAddressType address_type(std::string_view model) {
  if (model == "flat") return LscAddressType::flat;
  if (model == "bti") return LscAddressType::bti;
  return model == "ss" ? LscAddressType::ss : LscAddressType::bss;
}

}  // namespace

void Translator::parse_lsc_suffix(LscMessage& message) const {
  // By their codes: the first cache's policy, then the third's.
  constexpr std::string_view kLoads[] = {"df.df", "uc.uc", "uc.ca", "ca.uc",
                                         "ca.ca", "st.uc", "st.ca", "ri.ca"};
  constexpr std::string_view kStores[] = {"df.df", "uc.uc", "uc.wb", "wt.uc",
                                          "wt.wb", "st.uc", "st.wb", "wb.wb"};
  std::string_view suffix = current_->suffix;
  const std::string_view unit = next_word(suffix);
  if (unit == "ugml") unsupported("the unit ugml");
  if (unit != "ugm" && unit != "slm" && unit != "tgm") bad_suffix();
  message.sfid = unit == "ugm" ? Sfid::ugm : unit == "slm" ? Sfid::slm : Sfid::tgm;
  if (suffix.empty() || suffix == "df") return;
  const auto& policies = message.op <= LscOp::load_cmask ? kLoads : kStores;
  const auto* found = std::ranges::find(policies, suffix);
  if (found == std::end(policies)) bad_suffix();
  message.cache = found - policies;
}

void Translator::parse_lsc_shape(LscMessage& message) const {
  constexpr std::pair<std::string_view, LscDataSize> kSizes[] = {
      {"d8c32", LscDataSize::d8u32},   {"d8u32", LscDataSize::d8u32},
      {"d16c32", LscDataSize::d16u32}, {"d16u32", LscDataSize::d16u32},
      {"d32", LscDataSize::d32},       {"d64", LscDataSize::d64}};
  std::string_view shape = current_->lsc->shape;
  const auto* size =
      std::ranges::find_if(kSizes, [&](const auto& pair) { return shape.starts_with(pair.first); });
  if (size == std::end(kSizes)) {
    if (shape.starts_with("d8") || shape.starts_with("d16"))
      unsupported("packed 8- or 16-bit data");
    invalid("unknown data shape '{}'", shape);
  }
  message.data_size = size->second;
  shape.remove_prefix(size->first.size());

  if (intel::has_cmask(message.op)) {
    if (!shape.starts_with('.')) invalid("the data shape names no channels");
    message.channel_mask = channel_mask(shape.substr(1), "xyzw");
    return;
  }
  message.transpose = shape.ends_with('t');
  if (message.transpose) shape.remove_suffix(1);
  const uint64_t count = shape.empty()     ? 1
                         : shape[0] == 'x' ? parse_unsigned(shape.substr(1)).value_or(0)
                                           : 0;
  if (count > 64 || (count != 3 && !std::has_single_bit(count)) ||
      (intel::is_atomic(message.op) && (count > 1 || message.transpose)))
    invalid("unknown data shape '{}'", current_->lsc->shape);
  if (message.transpose && current_->lanes.size != 1)
    invalid("a transposed access has one channel");
  message.components = count;
}

Translator::Payload Translator::lsc_addresses(const LscMessage& message) const {
  const LscAccess& access = *current_->lsc;
  InlineVector<g4::Operand, 4> parameters;
  for (const Operand& address : current_->operands.subspan(3))
    parameters.push_back(operand(address));
  if (parameters.size() > 1 && message.sfid != Sfid::tgm)
    invalid("only tgm takes several coordinates");

  Payload addresses = payload(parameters, access.address_bytes);
  if (access.scale != 1 || access.immediate) {
    const g4::Builder builder = at_end();
    const Type type = unsigned_type(access.address_bytes);
    g4::Operand value = addresses.start.retyped(type);
    if (std::has_single_bit<uint32_t>(access.scale) && access.scale > 1)
      value = builder.compute(
          g4::Op::shl, type,
          {value, g4::immediate(Type::uw, std::countr_zero<uint32_t>(access.scale))});
    else if (access.scale != 1)
      value = builder.compute(g4::Op::mul, type, {value, g4::immediate(Type::uw, access.scale)});
    addresses.start =
        builder.compute(g4::Op::add, type, {value, g4::immediate(Type::d, access.immediate)});
  }
  if (message.transpose) addresses.registers = 1;
  return addresses;
}

// A surface state's offset, or an index known only at run time, goes in the address register.
void Translator::set_lsc_surface(g4::Inst& inst, const LscMessage& message) const {
  const g4::Operand surface = operand(current_->lsc->surface).scalar();
  const bool is_index = message.address_type == LscAddressType::bti;
  if (message.address_type == LscAddressType::flat || (is_index && surface.is_immediate())) return;
  const g4::Builder builder = g4::Builder::before(kernel_, inst).scalar();
  const g4::Operand address = g4::direct(kernel_.add_temporary(g4::File::address, 4), Type::ud);
  if (is_index) {
    const g4::Operand shifted =
        builder.compute(g4::Op::shl, Type::ud, {surface, g4::immediate(Type::uw, 24)});
    builder.emit(g4::Op::or_, address, {shifted, g4::immediate(Type::ud, inst.message.ex_desc)});
  } else {
    builder.mov(address, surface);
  }
  kernel_.set(inst, g4::kSrc2, g4::null_operand());
  kernel_.set(inst, g4::kSrc3, address.scalar());
}

void Translator::translate_lsc() const {
  if (!device_.has_lsc) unsupported("LSC");
  const LscAccess& access = *current_->lsc;
  LscMessage message{.op = lsc_op(current_->op),
                     .address_type = address_type(access.model),
                     .address_bytes = access.address_bytes};
  parse_lsc_suffix(message);
  parse_lsc_shape(message);
  if (message.address_type == LscAddressType::bti) message.surface = access.surface.value;
  if (message_width() > (message.sfid == Sfid::tgm ? 1U : 2U) * device_.min_simd_width)
    unsupported(fmt::format("an execution size of {}", current_->lanes.size));

  const unsigned size = intel::register_bytes(message.data_size);
  const unsigned count =
      intel::has_cmask(message.op) ? std::popcount(message.channel_mask) : message.components;
  const Payload addresses = lsc_addresses(message);
  Response result;
  Payload data;
  if (message.transpose) {
    const g4::Operand block = operand(intel::is_store(message.op) ? 1 : 0);
    if (!block.is_grf() || block.root_offset() + count * size > block.root()->size)
      invalid("the block needs {} bytes of a general variable", count * size);
    const unsigned registers = div_round_up(count * size, device_.grf_bytes);
    if (intel::is_store(message.op))
      data = {block, registers};
    else
      result = {block, registers, count * size};
  } else if (intel::is_store(message.op)) {
    data = vector_payload(operand(1), count, size);
  } else {
    result = response(operand(0), count, size);
    const g4::Operand sources[] = {operand(1), operand(2)};
    if (intel::is_atomic(message.op))
      data = payload({sources, intel::atomic_operand_count(message.op)}, size);
  }
  set_lsc_surface(send(intel::encode(device_, message), result, addresses, data), message);
}

}  // namespace caprock::visa
