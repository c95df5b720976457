inc_api = include_directories('../../include')
api_exports = meson.current_source_dir() / 'exports.map'

libcaprock = library('caprock',
  files(
    'compile.cpp',
    'diagnostics.cpp',
    'program.cpp',
    'run.cpp',
  ),
  include_directories: inc_api,
  implicit_include_directories: false,
  cpp_args: '-DCAPROCK_VERSION="@0@"'.format(meson.project_version()),
  dependencies: targets_dep,
  link_args: '-Wl,--version-script=' + api_exports,
  link_depends: api_exports,
  # Raise it when a structure of the header grows.
  soversion: 0,
  install: true)
caprock_dep = declare_dependency(link_with: libcaprock, include_directories: inc_api)
meson.override_dependency('caprock', caprock_dep)

if not meson.is_subproject()
  install_headers('../../include/caprock/caprock.h', subdir: 'caprock')
  import('pkgconfig').generate(libcaprock,
    description: 'Compiles shaders to GPU machine code, and runs that on simulators')
endif

if with_tests
  test('api', executable('api_test', files('tests/api_test.cpp'),
    kwargs: test_settings,
    dependencies: [caprock_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')

  packaging = files('tests/from_outside.py')
  foreach check : [['installed', 'oracle'], ['subproject', 'long'], ['dist', 'long']]
    test('packaging_' + check[0], python, args: [packaging, check[0], meson.project_build_root()],
         depends: [libcaprock, installed_with_command], env: test_env, suite: check[1],
         timeout: check[1] == 'long' ? 3600 : 120)
  endforeach
endif
