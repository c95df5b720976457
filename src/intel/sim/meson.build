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
    'memory_access.cpp',
    'poison.cpp',
    'register_file.cpp',
    'sampler_unit.cpp',
    'send.cpp',
    'space.cpp',
    'surfaces.cpp',
    'thread.cpp',
    'trace.cpp',
    'vertex_stage.cpp',
  ),
  cpp_pch: src_pch,
  dependencies: [intel_isa_dep, sim_dep])
intel_sim_dep = declare_dependency(link_with: libintel_sim, dependencies: [intel_isa_dep, sim_dep])

if with_tests
  run_mesa_case = executable('run_mesa_case', files('tests/run_mesa_case.cpp'),
    cpp_pch: src_pch,
    dependencies: intel_sim_dep)
endif
