inc_src = include_directories('.')

if with_tests
  gtest_dep = [dependency('gtest_main'), dependency('gmock')]
  test_env = {
    'CAPROCK_SOURCE_DIR': meson.project_source_root(),
    'PYTHONDONTWRITEBYTECODE': '1',
  }
endif

# Generators import their tables and helpers as packages under src/.
generator_env = {'PYTHONPATH': meson.current_source_dir(), 'PYTHONDONTWRITEBYTECODE': '1'}

backend_deps = []

subdir('util/pch')
subdir('util')
subdir('sim')
subdir('compiler')
if 'brw' in backends or 'visa' in backends
  subdir('intel')
endif
if 'r600' in backends
  subdir('gallium/drivers/r600')
endif
if 'nouveau' in backends
  subdir('nouveau')
endif
subdir('targets')
subdir('check')
subdir('reduce')
if get_option('fuzzers')
  subdir('fuzzers')
endif
if with_tests
  subdir('compiler/spirv/tests')
endif
if get_option('vulkan') and not meson.is_subproject()
  subdir('vulkan')
endif
subdir('tools')
subdir('api')
if with_tests and 'brw' in backends
  subdir('intel/tests')
endif
