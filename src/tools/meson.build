caprock = executable('caprock',
  files(
    # What subcommands share.
    'batch.cpp',
    'command.cpp',
    'input_file.cpp',
    'main.cpp',
    'output_paths.cpp',
    'picture.cpp',
    'program_file.cpp',
    'run_bindings.cpp',
    'shader_input.cpp',
    'statistics_file.cpp',
    'table.cpp',
    'target_choice.cpp',

    # The subcommands.
    'asm.cpp',
    'check.cpp',
    'compile.cpp',
    'disasm.cpp',
    'fuzz.cpp',
    'info.cpp',
    'loops.cpp',
    'opt.cpp',
    'report.cpp',
    'rules.cpp',
    'run.cpp',
    'targets.cpp',
    'validate.cpp',
  ),
  configure_file(output: 'version.h',
                 configuration: {'CAPROCK_VERSION': '"@0@"'.format(meson.project_version())}),
  cpp_pch: src_pch,
  dependencies: [check_dep, dependency('libpng'), dependency('CLI11')],
  install: true)
meson.override_find_program('caprock', caprock)

if with_tests
  subdir('tests')
endif
