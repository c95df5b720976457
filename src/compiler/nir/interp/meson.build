libinterp = static_library('caprock_interp',
  files(
    'alu.cpp',
    'code.cpp',
    'control.cpp',
    'derivatives.cpp',
    'flow.cpp',
    'follow.cpp',
    'image.cpp',
    'interpreter.cpp',
    'io.cpp',
    'layout.cpp',
    'memory.cpp',
    'path.cpp',
    'precision.cpp',
    'range.cpp',
    'sample_bounds.cpp',
    'shadow_memory.cpp',
    'subgroups.cpp',
    'system_values.cpp',
    'texture.cpp',
    'translate.cpp',
    'variables.cpp',
    'watch.cpp',
    'wave.cpp',
  ),
  kwargs: source_settings,
  dependencies: [nir_dep, sim_dep])
interp_dep = declare_dependency(link_with: libinterp, dependencies: [nir_dep, sim_dep])

if with_tests
  test('nir_interp', executable('interp_test',
    files(
      'tests/interpreter_test.cpp',
      'tests/range_test.cpp',
    ),
    kwargs: test_settings,
    dependencies: [interp_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
endif
