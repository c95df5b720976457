intel_isa_dep = declare_dependency(dependencies: [intel_dev_dep, program_dep, json_dep])
