libbackend = static_library('caprock_backend',
  files(
    'allocation_checker.cpp',
    'coalescer.cpp',
    'code_trace.cpp',
    'linear_scan.cpp',
    'list_scheduler.cpp',
    'liveness.cpp',
    'operand_names.cpp',
    'parallel_copy.cpp',
    'spill_remarks.cpp',
    'spill_slots.cpp',
  ),
  kwargs: source_settings,
  dependencies: program_dep)
backend_dep = declare_dependency(link_with: libbackend, dependencies: [program_dep, json_dep])

if with_tests
  test('backend', executable('backend_test',
    files(
      'tests/algorithms_test.cpp',
      'tests/allocation_checker_test.cpp',
    ),
    kwargs: test_settings,
    dependencies: [backend_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
endif
