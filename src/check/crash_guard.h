#pragma once

#include <functional>
#include <string_view>

namespace caprock::check {

// Runs `work`, and turns a failed assertion, a bad memory access or a stack overflow on this thread
// into an Error with Status::finding. What `work` had allocated then leaks. An abort from the C
// library means that the heap is damaged, so that ends the process, after a line that names
// `input`. Guards nest. A debugger still stops at the fault.
void run_guarded(std::string_view input, const std::function<void()>& work);

}  // namespace caprock::check
