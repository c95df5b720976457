libcheck = static_library('caprock_check',
  files(
    'check.cpp',
    'inputs.cpp',
    'interface.cpp',
    'mutation.cpp',
    'round.cpp',
    'search.cpp',
    'trial.cpp',
    'values.cpp',
  ),
  cpp_pch: src_pch,
  dependencies: [interp_dep, targets_dep])
check_dep = declare_dependency(link_with: libcheck, dependencies: [interp_dep, targets_dep])
