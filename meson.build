project('caprock', 'cpp',
        version: '0.1.0',
        license: 'MIT',
        meson_version: '>=1.0',
        default_options: ['cpp_std=c++20', 'buildtype=debugoptimized', 'b_ndebug=if-release',
                          'warning_level=2'])

cpp = meson.get_compiler('cpp')
project_arguments = [
  # Folding and simulation must round each operation as written.
  '-ffp-contract=off',
  # The driver and the library link nearly all of it, and one precompiled header must fit all.
  '-fPIC',
] + cpp.get_supported_arguments('-Wno-missing-field-initializers', '-fno-semantic-interposition')

# Line tables are enough for backtraces and profiles, and take a third off the build.
# -Dbuildtype=debug has variables too.
if get_option('buildtype') == 'debugoptimized'
  project_arguments += '-g1'
endif
add_project_arguments(project_arguments, language: 'cpp')

is_ndebug = get_option('b_ndebug') == 'true' or (get_option('b_ndebug') == 'if-release' and
                                                 get_option('buildtype') in ['release', 'plain'])

if get_option('fuzzers')
  # Clang does not define GCC's macro, which lifts the limit on a child's memory.
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all',
                        '-D__SANITIZE_ADDRESS__', language: 'cpp')
endif

python = import('python').find_installation('python3', modules: ['mako'])
backends = get_option('backends')
with_tests = get_option('tests') and not meson.is_subproject()

# A bare `meson test`, as `meson dist` runs it, leaves out the suites that must be asked for.
if with_tests
  add_test_setup('quick', is_default: true, exclude_suites: ['corpus', 'hardware', 'long'])
endif

subdir('src')
