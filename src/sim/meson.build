libsim = static_library('caprock_sim',
  files(
    'atomic.cpp',
    'cube.cpp',
    'dispatch.cpp',
    'fault.cpp',
    'format.cpp',
    'fragment.cpp',
    'image.cpp',
    'memory.cpp',
    'resources.cpp',
    'sampler.cpp',
    'texel.cpp',
  ),
  kwargs: source_settings,
  dependencies: [util_dep])
sim_dep = declare_dependency(link_with: libsim, dependencies: [util_dep])

subdir('raster')

if with_tests
  test('sim', executable('sim_test',
    files(
      'tests/dispatch_test.cpp',
      'tests/format_test.cpp',
      'tests/sampler_test.cpp',
    ),
    kwargs: test_settings,
    dependencies: [sim_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
endif
