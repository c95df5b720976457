libcheck = static_library('caprock_check',
  files(
    'bisect.cpp',
    'check.cpp',
    'compiled.cpp',
    'crash_guard.cpp',
    'failure.cpp',
    'fuzz.cpp',
    'generator.cpp',
    'inputs.cpp',
    'interface.cpp',
    'mutation.cpp',
    'nir_expressions.cpp',
    'nir_generator.cpp',
    'nir_storage.cpp',
    'round.cpp',
    'search.cpp',
    'solver.cpp',
    'trial.cpp',
    'values.cpp',
    'variants.cpp',
  ),
  kwargs: source_settings,
  dependencies: [interp_dep, targets_dep])
check_dep = declare_dependency(link_with: libcheck, dependencies: [interp_dep, targets_dep])

if with_tests
  cases_dep = declare_dependency(
    link_with: static_library('caprock_cases', 'tests/cases.cpp',
                              kwargs: test_settings,
                              dependencies: [spirv_dep, gtest_dep]),
    dependencies: [spirv_dep, gtest_dep])
  cases_lavapipe_source = files('tests/cases_lavapipe_test.cpp')

  foreach name : ['check', 'cases', 'generator']
    test(name, executable(name + '_test', 'tests' / name + '_test.cpp',
      kwargs: test_settings,
      dependencies: [check_dep, cases_dep]),
      protocol: 'gtest', env: test_env, suite: 'unit', timeout: 300)
  endforeach

  subdir('tests/faults')

  benchmark('simulators', executable('simulator_benchmark', 'tests/simulator_benchmark.cpp',
    kwargs: source_settings,
    build_by_default: false,
    dependencies: [check_dep, dependency('benchmark')]), timeout: 300)
endif
