#pragma once

#include "check/round.h"

// Changes to a round's inputs, guided by what the interpreter saw them do.
namespace caprock::check {

// These two solve for the followed invocation, and add what that took to `work`. They return false,
// and change nothing, if they find no way. The first aims at a decision's other outcome.
bool steer(Inputs& inputs, const Observation& seen, uint32_t decision, Random& random,
           uint64_t& work);
bool bring_in_bounds(Inputs& inputs, const Observation& seen, Random& random, uint64_t& work);

// Draws some of the inputs behind a value again.
void shake(Inputs& inputs, const Observation& seen, nir::interp::Origins origins, Random& random);

// Retypes the integers that the shader reads as floats, in the interface that the inputs were made
// for. Returns whether there were any.
bool learn_floats(Interface& interface, Inputs& inputs, const Observation& seen, Random& random);

// Aims at putting more invocations to work, by raising sizes and strides.
void widen(Inputs& inputs, const Observation& seen, Random& random);

// Aims at getting rid of a fault, or of what left results unknown.
void repair(Inputs& inputs, const Observation& seen, Random& random);

}  // namespace caprock::check
