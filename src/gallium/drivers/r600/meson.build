subdir('isa')
subdir('sim')
subdir('sb')

libr600 = static_library('caprock_r600', files('target.cpp'),
  # Otherwise "sim/executor.h" would find the one in this folder's sim.
  implicit_include_directories: false,
  cpp_pch: src_pch,
  dependencies: [r600_sb_dep, r600_sim_dep])
r600_dep = declare_dependency(link_with: libr600, dependencies: [r600_sb_dep, r600_sim_dep])
backend_deps += declare_dependency(dependencies: r600_dep, compile_args: '-DCAPROCK_WITH_R600')
