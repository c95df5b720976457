#version 460
// Arrays indexed by values: selects, constant tables and scratch.
#include "common.glsl"

struct Item {
  uint key;
  bool flag;
  vec3 values[3];
};

const float TABLE[24] = float[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61,
                                67, 71, 73, 79, 83, 89);
uint history[5] = uint[](9, 8, 7, 6, 5);

void main() {
  history[word(0) % 5] = word(1);
  put(history[word(2) % 5]); put(history[4]);
  put(TABLE[word(3) % 24]);

  vec4 v = small4(4);
  v[word(5) & 3] = 20.0;
  put(v[word(6) & 3]);
  mat3 m = mat3(small3(7), small3(10), small3(13));
  m[word(8) % 3][word(9) % 3] = 30.0;
  put(m[word(10) % 3]);

  Item items[6];
  for (uint i = 0; i < 6; ++i)
    items[i] = Item(word(i), (word(i) & 1) != 0, vec3[](vec3(i), small3(i), vec3(-1)));
  items[word(11) % 6].values[word(12) % 3].y = 40.0;
  Item chosen = items[word(13) % 6];
  put(chosen.key); put(chosen.flag); put(chosen.values[1]); put(chosen.values[word(14) % 3]);
}
