# Each back end adds its dependency to `backend_deps`, with a CAPROCK_WITH_* definition.
libtargets = static_library('caprock_targets',
  files(
    'compile.cpp',
    'registry.cpp',
  ),
  kwargs: source_settings,
  dependencies: [backend_deps, nir_dep, spirv_dep, json_dep])
targets_dep = declare_dependency(link_with: libtargets,
                                 dependencies: [nir_dep, spirv_dep, sim_dep, json_dep])
