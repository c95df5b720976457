subdir('isa')
subdir('sim')
subdir('sb')

libr600 = static_library('caprock_r600', files('target.cpp'),
  # Otherwise "sim/executor.h" would find the one in this folder's sim.
  implicit_include_directories: false,
  kwargs: source_settings,
  dependencies: [r600_sb_dep, r600_sim_dep])
r600_dep = declare_dependency(link_with: libr600, dependencies: [r600_sb_dep, r600_sim_dep])
backend_deps += declare_dependency(dependencies: r600_dep, compile_args: '-DCAPROCK_WITH_R600')

if with_tests
  r600_code_tool = executable('r600_code_tool', files('tests/code_tool.cpp'),
    implicit_include_directories: false,
    kwargs: source_settings,
    dependencies: r600_isa_dep)
  r600_witnesses = {'llc': files('tests/llc_witness.py'), 'mesa': files('tests/mesa_witness.py')}

  test('r600', executable('r600_test',
    files(
      'isa/tests/bytecode_test.cpp',
      'sb/tests/passes_test.cpp',
      'sb/tests/rules_test.cpp',
      'sim/tests/faults_test.cpp',
    ),
    implicit_include_directories: false,
    kwargs: test_settings,
    dependencies: [r600_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
endif
