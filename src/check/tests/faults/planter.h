#pragma once

// Ways to damage a back end's output as its bugs would. docs/planted-faults.md has the method.

#include <any>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "check/random.h"

namespace caprock::check::faults {

// One kind of fault. Its function returns false if the program has no place for it.
struct Planter {
  std::string_view kind;
  bool (*in_ir)(const std::any& ir, Random& random) = nullptr;  // As PassRunner::ir gives it.
  bool (*in_code)(std::string_view target, std::vector<uint8_t>& code, Random& random) = nullptr;
};

struct Backend {
  std::string_view name;
  std::string_view allocation_pass;  // Whose result `in_ir` damages.
  std::vector<Planter> planters;
};

Backend brw_faults();
Backend visa_faults();
Backend nouveau_faults();
Backend r600_faults();

// For both of Intel's back ends.
bool drop_eu_wait(std::string_view target, std::vector<uint8_t>& code, Random& random);

// Null if no item passes the test.
template <class T, class Test>
T* pick_where(const std::vector<T*>& items, Random& random, Test test) {
  std::vector<T*> passing;
  for (T* item : items)
    if (test(*item)) passing.push_back(item);
  return passing.empty() ? nullptr : passing[random.below(passing.size())];
}

// An item that passes the test, among the few before and after `item`.
template <class T, class Test>
T* pick_near(const std::vector<T*>& items, const T* item, Random& random, Test test) {
  constexpr size_t kReach = 12;
  size_t at = 0;
  while (items[at] != item) ++at;
  std::vector<T*> near;
  for (size_t i = at < kReach ? 0 : at - kReach; i < items.size() && i <= at + kReach; ++i)
    if (i != at) near.push_back(items[i]);
  return pick_where(near, random, test);
}

template <class T>
std::vector<T*> pointers_to(std::vector<T>& items) {
  std::vector<T*> pointers;
  for (T& item : items) pointers.push_back(&item);
  return pointers;
}

// Another number below `count`: as often a neighbour as not.
inline uint32_t other_than(uint32_t number, uint32_t count, Random& random) {
  if (count < 2) return number;
  const uint32_t step =
      random.one_in(2) ? random.pick({1U, count - 1}) : 1 + random.below(count - 1);
  return (number + step) % count;
}

}  // namespace caprock::check::faults
