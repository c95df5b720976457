libsim = static_library('caprock_sim',
  files(
    'atomic.cpp',
    'cube.cpp',
    'dispatch.cpp',
    'fault.cpp',
    'format.cpp',
    'fragment.cpp',
    'image.cpp',
    'memory.cpp',
    'resources.cpp',
    'sampler.cpp',
    'texel.cpp',
  ),
  cpp_pch: src_pch,
  dependencies: [util_dep])
sim_dep = declare_dependency(link_with: libsim, dependencies: [util_dep])
