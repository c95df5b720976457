subdir('page')

libdir_from_bindir = get_option('libdir')
foreach unused : get_option('bindir').split('/')
  libdir_from_bindir = '..' / libdir_from_bindir
endforeach
tool_facts = configuration_data()
tool_facts.set_quoted('CAPROCK_VERSION', meson.project_version())
tool_facts.set_quoted('CAPROCK_LIBDIR_FROM_BINDIR', libdir_from_bindir)

tools_deps = [reduce_dep, dependency('libpng'), dependency('CLI11')]
caprock = executable('caprock',
  files(
    # What subcommands share.
    'batch.cpp',
    'command.cpp',
    'comparison.cpp',
    'input_file.cpp',
    'listing.cpp',
    'loop_report.cpp',
    'main.cpp',
    'option_table.cpp',
    'output_paths.cpp',
    'picture.cpp',
    'program_file.cpp',
    'progress.cpp',
    'run_bindings.cpp',
    'run_kernel.cpp',
    'shader_input.cpp',
    'statistics_file.cpp',
    'table.cpp',
    'target_choice.cpp',

    # The subcommands.
    'asm.cpp',
    'check.cpp',
    'compile.cpp',
    'completion.cpp',
    'disasm.cpp',
    'exec.cpp',
    'fuzz.cpp',
    'info.cpp',
    'loops.cpp',
    'manual.cpp',
    'opt.cpp',
    'reduce.cpp',
    'report.cpp',
    'rules.cpp',
    'run.cpp',
    'targets.cpp',
    'validate.cpp',
  ),
  page_sources,
  configure_file(output: 'version.h', configuration: tool_facts),
  kwargs: source_settings,
  dependencies: tools_deps,
  build_by_default: not meson.is_subproject(),
  install: not meson.is_subproject())
meson.override_find_program('caprock', caprock)

installed_with_command = []
if not meson.is_subproject() and meson.can_run_host_binaries()
  datadir = get_option('datadir')
  foreach item : [
    [['manual'], 'caprock.1', get_option('mandir') / 'man1'],
    [['completion', 'zsh'], '_caprock', datadir / 'zsh/site-functions'],
    [['completion', 'fish'], 'caprock.fish', datadir / 'fish/vendor_completions.d'],
  ]
    installed_with_command += custom_target(output: item[1], command: [caprock, item[0]],
      capture: true, install: true, install_dir: item[2])
  endforeach
  subdir('bash')
  install_subdir(meson.project_source_root() / 'docs', install_dir: datadir / 'doc/caprock',
                 strip_directory: true)
endif

if with_tests
  subdir('tests')
endif
