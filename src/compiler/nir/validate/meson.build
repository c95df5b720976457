nir_files += files(
  'check_alu.cpp',
  'check_cfg.cpp',
  'check_deref.cpp',
  'check_intrinsic.cpp',
  'check_ssa.cpp',
  'check_tex.cpp',
  'rules.cpp',
  'source_types.cpp',
  'validate.cpp',
)
