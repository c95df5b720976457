spirv_headers_dep = dependency('SPIRV-Headers')
spirv_grammar = spirv_headers_dep.get_variable('includedir') / 'spirv/unified1'
# glslang's pkg-config files leave out the resource limits, and its archives need SPIRV-Tools.
glslang_dep = [dependency('spirv'), dependency('glslang'), dependency('SPIRV-Tools'),
               cpp.find_library('glslang-default-resource-limits')]

spirv_names = custom_target('spirv_names',
  input: 'names_gen.py',
  output: 'names.cpp',
  command: [python, '@INPUT@', spirv_grammar, '@OUTPUT@'],
  env: generator_env)

libspirv = static_library('caprock_spirv',
  files(
    'alu.cpp',
    'binary.cpp',
    'capabilities.cpp',
    'composites.cpp',
    'constants.cpp',
    'functions.cpp',
    'glsl450.cpp',
    'high_level.cpp',
    'images.cpp',
    'instructions.cpp',
    'integer_dot.cpp',
    'isolate.cpp',
    'matrix.cpp',
    'memory.cpp',
    'module.cpp',
    'reflect.cpp',
    'source.cpp',
    'source_lines.cpp',
    'straighten.cpp',
    'structure.cpp',
    'subgroups.cpp',
    'synchronization.cpp',
    'system_values.cpp',
    'to_nir.cpp',
    'translator.cpp',
    'types.cpp',
    'validate.cpp',
    'variables.cpp',
  ),
  spirv_names,
  kwargs: source_settings,
  dependencies: [nir_dep, spirv_headers_dep, glslang_dep])
spirv_dep = declare_dependency(link_with: libspirv, dependencies: nir_dep)
