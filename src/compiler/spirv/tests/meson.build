spirv_test_dep = declare_dependency(
  link_with: static_library('caprock_spirv_fixture', 'workgroup_run.cpp',
                            kwargs: test_settings,
                            dependencies: [interp_dep, gtest_dep]),
  dependencies: [spirv_dep, interp_dep, nir_test_dep])

test('spirv', executable('spirv_test',
  files(
    'control_flow_test.cpp',
    'features_test.cpp',
    'robustness_test.cpp',
    'source_test.cpp',
    'translate_test.cpp',
  ),
  kwargs: test_settings,
  dependencies: [spirv_test_dep, check_dep]),
  protocol: 'gtest', env: test_env, suite: 'unit', timeout: 300)

vulkan_client_dep = declare_dependency(
  link_with: static_library('caprock_vulkan_client', '../../../vulkan/tests/client.cpp',
                            kwargs: test_settings,
                            dependencies: [sim_dep, dependency('vulkan')]),
  dependencies: [sim_dep, dependency('vulkan')])

foreach name, source : {'spirv_lavapipe': 'lavapipe_test.cpp',
                        'cases_lavapipe': cases_lavapipe_source}
  test(name, executable(name + '_test', source,
    kwargs: test_settings,
    dependencies: [spirv_test_dep, vulkan_client_dep, cases_dep]),
    protocol: 'gtest', env: test_env + {'MESA_SHADER_CACHE_DISABLE': 'true'}, suite: 'oracle',
    timeout: 300)
endforeach
