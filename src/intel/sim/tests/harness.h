#pragma once

// Runs hand-written compute programs. Surface 0 is the storage buffer `memory`.

#include <array>
#include <memory>
#include <string>

#include "intel/isa/codec.h"
#include "intel/isa/launch_state.h"
#include "intel/isa/scoreboard.h"
#include "intel/isa/tests/builders.h"
#include "intel/sim/executor.h"

namespace caprock::intel::test {

using Words = std::array<uint32_t, 8>;

struct Harness {
  explicit Harness(std::string_view device_name = "tgl") : target(device(device_name)) {
    program.simd_width = program.workgroup_size[0] = target.min_simd_width;
    program.launch = state;
    state->first_push_register = 1;
    state->binding_table = {{SurfaceKind::descriptor, {0, 0}}};
    resources.memory = &address_space;
    const std::span bytes(reinterpret_cast<uint8_t*>(memory.data()), sizeof memory);
    resources.bind({{0, 0}, DescriptorType::storage_buffer, address_space.map(bytes)});
    settings.step_limit = 10'000;
  }

  // Makes the next surface.
  uint8_t bind(const sim::Descriptor& descriptor) {
    resources.bind(descriptor);
    state->binding_table.push_back({SurfaceKind::descriptor, descriptor.id});
    state->samplers.push_back(descriptor.id);
    return state->binding_table.size() - 1;
  }

  std::unique_ptr<sim::Executor> load_program(const Insts& insts) {
    program.code = assemble(target, adds_waits ? insert_scoreboard(target, insts) : insts);
    return make_executor(target, program);
  }

  // The body starts with the lane's number in r2 and four times that in r3, and counts its jumps
  // from its own start. What it leaves in r20 is stored.
  Words run(Insts body) {
    const uint8_t n = target.min_simd_width;
    Insts insts = {
        move(8, grf(2, Type::uw), imm(Type::uv, 0x76543210)).unmasked(),
        move(8, grf(2, Type::uw, 16), imm(Type::uv, 0xfedcba98)).unmasked(),
        move(n, ud(2), grf(2, Type::uw)).unmasked().after(1),
        alu(Opcode::shl, n, ud(3), ud(2), imm_ud(2)).unmasked().after(1),
        move(n, ud(127), ud(0)).unmasked().after(1),
    };
    for (Inst& inst : body) {
      inst.jip += is_jump(inst.opcode) ? insts.size() : 0;
      inst.uip += form_of(inst.opcode) == Form::jump_uip ? insts.size() : 0;
    }
    insts.insert(insts.end(), body.begin(), body.end());
    const Pipe all = target.has_alu_pipes ? Pipe::all : Pipe::none;
    insts.push_back(store(target, 0, ud(3), ud(20)).after(1, all).token(15));
    insts.push_back(end_thread(target));
    for (Inst& inst : insts) inst.swsb = adds_waits ? Swsb{} : inst.swsb;
    profile = load_program(insts)->run_compute(dispatch, resources, settings);
    Words words;
    std::copy_n(memory.begin(), words.size(), words.begin());
    return words;
  }

  // The message of the fault of that kind.
  std::string fault_of(sim::FaultKind kind, const Insts& body) {
    try {
      run(body);
    } catch (const sim::Fault& fault) {
      return fault.kind == kind ? fault.message : "another kind";
    }
    return "no fault";
  }

  const DeviceInfo& target;
  std::shared_ptr<LaunchState> state = std::make_shared<LaunchState>();
  Program program;
  std::array<uint32_t, 64> memory{};
  sim::Memory address_space;
  sim::Resources resources;
  sim::Dispatch dispatch;
  sim::RunSettings settings;
  sim::Profile profile;
  bool adds_waits = true;
};

}  // namespace caprock::intel::test
