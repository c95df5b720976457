libreduce = static_library('caprock_reduce',
  files(
    'edits.cpp',
    'reduce.cpp',
    'symptom.cpp',
    'test_file.cpp',
  ),
  kwargs: source_settings,
  dependencies: check_dep)
reduce_dep = declare_dependency(link_with: libreduce, dependencies: check_dep)

if with_tests
  planted_bugs = static_library('caprock_planted_bugs', 'tests/planted_bugs.cpp',
    kwargs: test_settings,
    dependencies: [check_dep, backend_deps])
  with_bug_source = files('tests/with_bug.cpp')

  test('planted_bugs', executable('planted_bugs_test', 'tests/planted_bugs_test.cpp',
    link_with: planted_bugs,
    kwargs: test_settings,
    dependencies: [reduce_dep, gtest_dep]),
    protocol: 'gtest', env: test_env, suite: 'unit', timeout: 300)
endif
