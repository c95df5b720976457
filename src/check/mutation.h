#pragma once

#include "check/round.h"

// Changes to a round's inputs, guided by what the interpreter saw them do.
namespace caprock::check {

// Aims at the other outcome of a branch or comparison.
void steer(Inputs& inputs, const Observation& seen, const nir::interp::Decision& decision,
           Random& random);

// Retypes the integers that the shader reads as floats, in the interface that the inputs were made
// for. Returns whether there were any.
bool learn_floats(Interface& interface, Inputs& inputs, const Observation& seen, Random& random);

// Aims at putting more invocations to work, by raising sizes and strides.
void widen(Inputs& inputs, const Observation& seen, Random& random);

// Aims at getting rid of a fault, or of what left results unknown.
void repair(Inputs& inputs, const Observation& seen, Random& random);

}  // namespace caprock::check
