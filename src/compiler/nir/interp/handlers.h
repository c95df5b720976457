#pragma once

#include "compiler/nir/interp/wave.h"

// What steps do. Each family of intrinsics has a function that gives the handler for its own
// operations and null for the rest.
namespace caprock::nir::interp {

// control.cpp. Each construct has two words in Wave::masks. An if: the lanes of the other side, and
// those in doubt. A loop: the lanes that broke, and that continued. A function: the lanes that
// returned, and the step to return to.
void enter_block(Wave& wave, const Step& step);
void begin_if(Wave& wave, const Step& step);
void begin_else(Wave& wave, const Step& step);
void end_if(Wave& wave, const Step& step);
// A lane whose condition is unknown is lost only until the end, where it no longer knows what the
// if can change: the operands list those registers as pairs of a first and a count.
void begin_confined_if(Wave& wave, const Step& step);
void end_confined_if(Wave& wave, const Step& step);
void begin_loop(Wave& wave, const Step& step);
void end_loop(Wave& wave, const Step& step);
void call_function(Wave& wave, const Step& step);
void end_function(Wave& wave, const Step& step);
void park_lanes(Wave& wave, const Step& step);
void copy_active_lanes(Wave& wave, const Step& step);
Handler control_handler(IntrinsicOp op);

// alu.cpp. Operands are listed for each component of the result in turn.
void run_const(Wave& wave, const Step& step);
void run_undef(Wave& wave, const Step& step);
Handler alu_handler(Op op);

// variables.cpp
void run_deref(Wave& wave, const Step& step);
void initialize_variable(Wave& wave, const Step& step);
void initialize_scalar(Wave& wave, const Step& step);
Handler variable_handler(IntrinsicOp op);

Handler memory_handler(IntrinsicOp op);
Handler io_handler(IntrinsicOp op);
Handler system_value_handler(IntrinsicOp op);
Handler derivative_handler(IntrinsicOp op);
Handler subgroup_handler(IntrinsicOp op);
Handler image_handler(IntrinsicOp op);
void run_tex(Wave& wave, const Step& step);

// io.cpp. Hands a finished wave's outputs to its batch.
void write_vertex_outputs(Wave& wave);
void write_fragment_outputs(Wave& wave);

}  // namespace caprock::nir::interp
