nir_files += files(
  'bounds.cpp',
  'comparison.cpp',
  'conditions.cpp',
  'counter_uses.cpp',
  'event.cpp',
  'integer_comparison.cpp',
  'loop_values.cpp',
  'progression.cpp',
  'stepping.cpp',
)
