test('nir_lower', executable('lower_test', 'lower_test.cpp',
  cpp_pch: test_pch, override_options: test_options,
  dependencies: nir_test_dep), protocol: 'gtest', env: test_env, suite: 'unit')
