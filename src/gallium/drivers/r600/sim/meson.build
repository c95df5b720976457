libr600_sim = static_library('caprock_r600_sim',
  files(
    'alu.cpp',
    'control_flow.cpp',
    'executor.cpp',
    'fetch.cpp',
    'lds.cpp',
    'tables.cpp',
    'texture.cpp',
    'wave.cpp',
    'writes.cpp',
  ),
  kwargs: source_settings,
  dependencies: [r600_isa_dep, sim_dep])
r600_sim_dep = declare_dependency(link_with: libr600_sim, dependencies: [r600_isa_dep, sim_dep])
