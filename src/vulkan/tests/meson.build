vulkan_test = executable('vulkan_test',
  files(
    'commands_test.cpp',
    'fixture.cpp',
    'pipeline_test.cpp',
    'scene.cpp',
    'scenes_test.cpp',
  ),
  kwargs: test_settings,
  dependencies: [vulkan_client_dep, cases_dep, targets_dep])

vulkan_test_env = test_env + {'CAPROCK_ICD': '@0@/../caprock_icd.json'.format(meson.current_build_dir()),
                              'MESA_SHADER_CACHE_DISABLE': 'true'}
against_lavapipe = 'Draw/*:Transfers.*'
test('vulkan', vulkan_test, args: '--gtest_filter=-' + against_lavapipe, depends: libvulkan,
     protocol: 'gtest', env: vulkan_test_env, suite: 'unit', timeout: 300)
test('vulkan_lavapipe', vulkan_test, args: '--gtest_filter=' + against_lavapipe, depends: libvulkan,
     protocol: 'gtest', env: vulkan_test_env, suite: 'oracle', timeout: 300)
