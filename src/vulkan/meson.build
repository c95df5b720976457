vulkan_headers_dep = dependency('vulkan').partial_dependency(compile_args: true, includes: true)
vk_xml = dependency('vulkan').get_variable('prefix') / 'share/vulkan/registry/vk.xml'

vulkan_registry = []
foreach name : ['registry.h', 'registry.cpp']
  vulkan_registry += custom_target('vulkan_' + name,
    input: ['registry_gen.py', name + '.mako', vk_xml],
    output: name,
    command: [python, '@INPUT@', '@OUTPUT@'],
    depend_files: 'extensions.py',
    env: generator_env)
endforeach

driver_version = 'VK_MAKE_API_VERSION(0, @0@)'.format(meson.project_version().replace('.', ', '))

libvulkan = shared_library('vulkan_caprock',
  files(
    'absent_features.cpp',
    'cmd_draw.cpp',
    'cmd_render_pass.cpp',
    'cmd_state.cpp',
    'cmd_transfer.cpp',
    'command_buffer.cpp',
    'descriptor_layout.cpp',
    'descriptor_set.cpp',
    'device.cpp',
    'digest.cpp',
    'execution.cpp',
    'features.cpp',
    'formats.cpp',
    'graphics_state.cpp',
    'icd.cpp',
    'image.cpp',
    'instance.cpp',
    'memory.cpp',
    'options.cpp',
    'pipeline.cpp',
    'pipeline_cache.cpp',
    'pipeline_executables.cpp',
    'properties.cpp',
    'query.cpp',
    'queue.cpp',
    'render_pass.cpp',
    'sampler.cpp',
    'shader.cpp',
    'shader_debug.cpp',
    'shader_interface.cpp',
    'sync.cpp',
    'wsi/surface.cpp',
    'wsi/swapchain.cpp',
    'wsi/x11.cpp',
  ),
  vulkan_registry,
  configure_file(output: 'version.h', configuration: {'CAPROCK_DRIVER_VERSION': driver_version}),
  cpp_pch: 'pch/vulkan_pch.h',
  # Some headers here are named like the system's.
  implicit_include_directories: false,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: [targets_dep, interp_dep, raster_dep, driconf_dep, vulkan_headers_dep,
                 dependency('libmd'), dependency('xcb'), dependency('x11-xcb')],
  install: true)

# Both name the library from where they lie, so a build or an installation can be moved. The
# installed one is outside the loader's search path: a program gets these devices only when asked.
vulkan_manifest = configure_file(input: 'caprock_icd.json.in', output: 'caprock_icd.json',
                                 configuration: {'LIBRARY': './libvulkan_caprock.so'})
install_data(vulkan_manifest, install_dir: get_option('libdir'))

if with_tests
  subdir('tests')
endif
