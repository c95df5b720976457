libnouveau_sim = static_library('caprock_nouveau_sim',
  files(
    'attributes.cpp',
    'banks.cpp',
    'executor.cpp',
    'float_alu.cpp',
    'flow.cpp',
    'integer_alu.cpp',
    'lanes.cpp',
    'memory.cpp',
    'texture.cpp',
    'warp.cpp',
  ),
  kwargs: source_settings,
  dependencies: [nouveau_isa_dep, sim_dep])
nouveau_sim_dep = declare_dependency(link_with: libnouveau_sim,
                                     dependencies: [nouveau_isa_dep, sim_dep])
