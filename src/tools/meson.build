caprock = executable('caprock',
  files(
    # What subcommands share.
    'batch.cpp',
    'command.cpp',
    'input_file.cpp',
    'main.cpp',
    'output_paths.cpp',
    'program_file.cpp',
    'shader_input.cpp',
    'table.cpp',
    'target_choice.cpp',

    # The subcommands.
    'compile.cpp',
    'disasm.cpp',
    'info.cpp',
    'opt.cpp',
    'rules.cpp',
    'targets.cpp',
    'validate.cpp',
  ),
  configure_file(output: 'version.h',
                 configuration: {'CAPROCK_VERSION': '"@0@"'.format(meson.project_version())}),
  cpp_pch: src_pch,
  dependencies: [targets_dep, dependency('CLI11')],
  install: true)
meson.override_find_program('caprock', caprock)
