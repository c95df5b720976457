libintel_sim = static_library('caprock_intel_sim',
  files(
    'alu.cpp',
    'alu_float.cpp',
    'alu_integer.cpp',
    'channels.cpp',
    'compute_stage.cpp',
    'data_port.cpp',
    'executor.cpp',
    'fragment_stage.cpp',
    'hazard_tracker.cpp',
    'kernel.cpp',
    'lane_values.cpp',
    'lsc.cpp',
    'math_macro.cpp',
    'memory_access.cpp',
    'poison.cpp',
    'register_file.cpp',
    'sampler_unit.cpp',
    'send.cpp',
    'space.cpp',
    'surfaces.cpp',
    'systolic.cpp',
    'thread.cpp',
    'trace.cpp',
    'vertex_stage.cpp',
  ),
  kwargs: source_settings,
  # Comparisons in lane loops vectorise only if they need not trap.
  dependencies: [declare_dependency(compile_args: '-fno-trapping-math'),
                 intel_isa_dep, sim_dep])
intel_sim_dep = declare_dependency(link_with: libintel_sim, dependencies: [intel_isa_dep, sim_dep])

if with_tests
  test('intel_sim', executable('intel_sim_test',
    files(
      'tests/alu_test.cpp',
      'tests/messages_test.cpp',
      'tests/thread_test.cpp',
    ),
    kwargs: test_settings,
    dependencies: [intel_sim_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
  benchmark('intel_sim', executable('intel_sim_benchmark', files('tests/benchmark.cpp'),
    dependencies: [intel_sim_dep, dependency('benchmark')]))
endif
