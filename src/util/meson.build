fmt_dep = dependency('fmt')
json_dep = dependency('nlohmann_json')
threads_dep = dependency('threads')

libutil = static_library('caprock_util',
  files(
    'arena.cpp',
    'debug_flags.cpp',
    'diagnostic.cpp',
    'dominance.cpp',
    'elf_file.cpp',
    'file.cpp',
    'gpu_math.cpp',
    'half.cpp',
    'lexer.cpp',
  ),
  include_directories: inc_src,
  dependencies: [fmt_dep, threads_dep])
util_dep = declare_dependency(link_with: libutil, include_directories: inc_src,
                              dependencies: [fmt_dep, threads_dep])

driconf_dep = declare_dependency(sources: files('driconf.cpp'),
                                 dependencies: [util_dep, dependency('expat')])

if with_tests
  test('util', executable('util_test',
    files(
      'tests/file_test.cpp',
      'tests/lexer_test.cpp',
      'tests/util_test.cpp',
    ),
    kwargs: test_settings,
    dependencies: [util_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
endif
