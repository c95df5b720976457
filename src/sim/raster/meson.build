# What only the driver needs.
libraster = static_library('caprock_raster',
  files(
    '../compression/bc6h.cpp',
    '../compression/bc7.cpp',
    '../compression/block_format.cpp',
    '../compression/partitions.cpp',
    '../compression/s3tc.cpp',
    '../transfer.cpp',
    'assembly.cpp',
    'blend.cpp',
    'clip.cpp',
    'depth_stencil.cpp',
    'draw.cpp',
    'fragment_stage.cpp',
    'scan.cpp',
    'setup.cpp',
    'vertex_stage.cpp',
  ),
  kwargs: source_settings,
  dependencies: sim_dep)
raster_dep = declare_dependency(link_with: libraster, dependencies: sim_dep)
