#version 460
// Switches, continues, early returns and calls.
#include "common.glsl"

uint fall_through(uint selector, uint x) {
  switch (selector) {
    case 0: x += 1;
    case 1:
    case 2:
      x *= 3;
      if ((x & 4) != 0) break;
      x ^= 0x55;
    default: x += 7;
    case 5: x <<= 1; break;
    case 6: return x >> 1;
  }
  return x + 100;
}

uint search(uint needle) {
  for (uint i = 0; i < 4; ++i) {
    for (uint j = 0; j < 4; ++j) {
      if (j == i) continue;
      if ((word(i * 4 + j) & 15) == needle) return i * 16 + j;
      if ((word(j) & 7) == 0) break;
    }
    if (needle > 12) return 77;
  }
  return 99;
}

struct Tally {
  uint total;
  vec2 parts[2];
};

Tally count(Tally tally, inout uint steps, out bool ended_early) {
  ended_early = true;
  do {
    switch (word(steps) & 3) {
      case 0: continue;
      case 1:
        if (tally.total > 40) return tally;
        tally.parts[steps & 1].y += 1.0;
        break;
      case 2:
        if ((steps & 1) == 0) {
          if ((tally.total & 2) != 0) continue;
          tally.total += 3;
        }
    }
    tally.total += steps;
  } while (++steps < 12 && tally.total != 17);
  ended_early = false;
  return tally;
}

void main() {
  put(fall_through(word(0) & 7, word(1)));
  put(search(word(2) & 15));

  uint steps = word(3) & 3;
  bool ended_early;
  Tally tally = count(Tally(word(4) & 7, vec2[](vec2(1), vec2(2))), steps, ended_early);
  put(tally.total); put(tally.parts[0]); put(tally.parts[1]); put(steps); put(ended_early);

  uint a = 1, b = 2, trips = word(5) & 7;
  while (true) {
    if (trips-- == 0) break;
    uint old = a;
    a = b;
    b = old + a;
  }
  put(a); put(b);
  if ((word(6) & 1) != 0) return;
  put(ID);
}
