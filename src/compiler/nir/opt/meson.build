nir_rule_files = files(
  'rules/compare.py',
  'rules/conversion.py',
  'rules/floats.py',
  'rules/integer.py',
  'rules/language.py',
  'rules/late.py',
  'rules/lowering.py',
  'rules/table.py',
)

nir_files += custom_target('rule_table.cpp',
  input: ['rule_table_gen.py', 'rule_table.cpp.mako'],
  output: 'rule_table.cpp',
  command: [python, '@INPUT@', '@OUTPUT@'],
  depend_files: nir_opcode_table + nir_rule_files,
  env: generator_env)

nir_files += files(
  'algebraic.cpp',
  'alu_emitter.cpp',
  'branches.cpp',
  'code_motion.cpp',
  'constant_arrays.cpp',
  'dead_cf.cpp',
  'dead_code.cpp',
  'effects.cpp',
  'expand_horizontal.cpp',
  'flatten_ifs.cpp',
  'fold_intrinsics.cpp',
  'forward_memory.cpp',
  'fuse_multiply_adds.cpp',
  'lower_division.cpp',
  'memory_access.cpp',
  'shrink_loads.cpp',
  'simplify.cpp',
  'value_table.cpp',
  'vectorize_memory.cpp',
)
