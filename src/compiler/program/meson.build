libprogram = static_library('caprock_program',
  files(
    'compile_context.cpp',
    'pass_limit.cpp',
    'pass_runner.cpp',
    'pipeline_layout.cpp',
  ),
  kwargs: source_settings,
  dependencies: util_dep)
program_dep = declare_dependency(link_with: libprogram, dependencies: util_dep)
