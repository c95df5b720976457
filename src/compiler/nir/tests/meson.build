nir_test_dep = declare_dependency(
  link_with: static_library('caprock_nir_fixture', 'fixture.cpp',
                            kwargs: test_settings, dependencies: [nir_dep, gtest_dep]),
  dependencies: [nir_dep, gtest_dep])

test('nir_text', executable('text_test',
  files(
    'control_flow_test.cpp',
    'mesa_dump_test.cpp',
    'text_test.cpp',
    'validate_test.cpp',
  ),
  kwargs: test_settings,
  dependencies: nir_test_dep), protocol: 'gtest', env: test_env, suite: 'unit')
