test('nir_lower', executable('lower_test', 'lower_test.cpp',
  kwargs: test_settings,
  dependencies: nir_test_dep), protocol: 'gtest', env: test_env, suite: 'unit')
