libintel_common = static_library('caprock_intel_common',
  files('binding_table.cpp', 'trace.cpp'),
  kwargs: source_settings,
  dependencies: [backend_dep, intel_isa_dep, nir_dep])
intel_common_dep = declare_dependency(link_with: libintel_common,
                                      dependencies: [backend_dep, intel_isa_dep, nir_dep])
