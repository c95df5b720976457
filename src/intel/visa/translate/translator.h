#pragma once

// The state of the translation from vISA to G4, shared by its files.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "intel/visa/g4/builder.h"
#include "intel/visa/kernel/kernel.h"

namespace caprock::visa {

// Takes the first of a suffix's dotted words.
std::string_view next_word(std::string_view& suffix);

class Translator {
 public:
  Translator(const Kernel& source, g4::Kernel& kernel);
  void run();

 private:
  // A run of registers that a message reads.
  struct Payload {
    g4::Operand start;
    unsigned registers = 0;
  };
  // What a message writes: `bytes` of `registers`.
  struct Response {
    g4::Operand start;
    unsigned registers = 0;
    unsigned bytes = 0;
  };
  // The kernel, or a subroutine that is being inlined.
  struct Frame {
    size_t start;
    size_t next;
    uint32_t instance;
    g4::Block* exit = nullptr;
  };
  struct Label {
    size_t instruction = 0;
    size_t function = 0;
    g4::Block* block = nullptr;
    uint32_t instance = 0;
    bool is_target = false;
  };
  // The last constant that this block gave a surface or sampler variable.
  struct KnownIndex {
    const g4::Block* block = nullptr;
    uint32_t value = 0;
  };

  template <class... Args>
  [[noreturn]] void invalid(fmt::format_string<Args...> format, Args&&... args) const {
    throw_at(*current_, Status::bad_input, fmt::vformat(format, fmt::make_format_args(args...)));
  }
  [[noreturn]] void unsupported(std::string_view what) const;
  [[noreturn]] void bad_suffix() const;

  // translate.cpp
  void declare_variables();
  void translate_instruction();
  g4::Builder at_end() const;
  g4::Operand operand(const Operand& source) const;
  g4::Operand operand(size_t index) const { return operand(current_->operands[index]); }
  g4::Operand r0(unsigned dword = 0) const;
  void read_predicate();
  g4::Inst& predicated(g4::Inst& inst) const;
  void start_thread();
  void end_thread();

  // control_flow.cpp
  void find_labels();
  void translate_body();
  void translate_control();
  g4::Block* block_of(uint64_t label);
  g4::Block* exit_block();
  void branch(g4::Block* target);
  void call();

  // alu.cpp
  void translate_alu();
  g4::Operand source(size_t index) const;
  g4::Inst& finish(g4::Inst& inst) const;
  g4::Inst& emit_plain(g4::Op op) const;
  void emit_move();
  void emit_compare() const;
  void emit_set_predicate() const;
  void emit_logic(g4::Op op, g4::Op on_flags) const;
  void emit_math(intel::MathFunction function) const;
  void emit_address_add();
  void emit_symbol_address();
  void find_pointees();

  // arithmetic.cpp
  void emit_carry(g4::Op op) const;
  void emit_wide_multiply() const;
  void emit_divide() const;
  void emit_exact_divide() const;
  void emit_power() const;
  void emit_interpolate() const;
  void emit_dpas(g4::Op op) const;

  // messages.cpp
  unsigned message_width() const;
  unsigned parameter_registers(unsigned element_bytes) const;
  Payload payload(std::span<const g4::Operand> parameters, unsigned element_bytes) const;
  Payload vector_payload(const g4::Operand& start, unsigned count, unsigned element_bytes) const;
  Response response(const g4::Operand& start, unsigned count, unsigned element_bytes) const;
  g4::Operand new_header() const;
  std::optional<uint32_t> known_index(const Operand& state) const;
  g4::Inst& send(const intel::Message& message, const Response& result, const Payload& first,
                 const Payload& second) const;
  void set_descriptor(g4::Inst& inst, const g4::Operand& bits) const;
  uint8_t channel_mask(std::string_view letters, std::string_view alphabet) const;
  void translate_sync();
  void emit_barrier() const;
  void emit_fence(const intel::Message& message) const;
  void emit_lsc_fence() const;

  // data_port.cpp
  void translate_data_port();
  void send_data_port(intel::DataPortMessage message, const Operand* surface,
                      const Response& result, const Payload& first, const Payload& second) const;
  Payload offset_addresses(const Operand& offset, const Operand& addresses, Type type) const;
  Payload coordinates() const;
  void emit_access(intel::DataPortMessage message, const Operand* surface, const Payload& addresses,
                   unsigned count, unsigned element_bytes, bool writes) const;
  void emit_atomic(intel::DataPortMessage message, const Operand* surface, const Payload& addresses,
                   size_t result, size_t first_source) const;
  void emit_svm_scattered(bool writes) const;
  void emit_block_access(intel::DataPortOp op, bool writes) const;

  // lsc.cpp
  void translate_lsc() const;
  void parse_lsc_suffix(intel::LscMessage& message) const;
  void parse_lsc_shape(intel::LscMessage& message) const;
  Payload lsc_addresses(const intel::LscMessage& message) const;
  void set_lsc_surface(g4::Inst& inst, const intel::LscMessage& message) const;

  // sampler.cpp
  void translate_sampler() const;
  g4::Operand sampler_header(const intel::SamplerHeader& header, const Operand* offsets,
                             const Operand* sampler) const;

  const Kernel& source_;
  g4::Kernel& kernel_;
  const intel::DeviceInfo& device_;
  const Instruction* current_ = nullptr;
  g4::Declare* predicate_ = nullptr;  // The current instruction's, with a bit for each channel.
  std::vector<g4::Declare*> declares_;
  std::vector<KnownIndex> known_indices_;
  std::vector<Label> labels_;
  std::vector<Frame> frames_;
  uint32_t instances_ = 0;
  std::vector<std::pair<g4::Declare*, g4::Declare*>> address_flows_;  // (to, from)
};

}  // namespace caprock::visa
