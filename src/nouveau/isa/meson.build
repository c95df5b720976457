nouveau_encoding = custom_target('nouveau_encoding',
  input: 'encoding.xml',
  output: ['encoding.h', 'encoding.cpp'],
  command: isaspec_command,
  depend_files: [isaspec_files, files('modifiers.xml', 'opcodes.xml')],
  env: generator_env)

libnouveau_isa = static_library('caprock_nouveau_isa', nouveau_encoding,
  files(
    'assemble.cpp',
    'codec.cpp',
    'cubin.cpp',
    'disassemble.cpp',
    'hazards.cpp',
    'latency.cpp',
    'launch_state.cpp',
    'mnemonic.cpp',
    'operands.cpp',
    'program_header.cpp',
    'read_operands.cpp',
  ),
  kwargs: source_settings,
  dependencies: [isaspec_dep, json_dep])
nouveau_isa_dep = declare_dependency(link_with: libnouveau_isa, sources: nouveau_encoding[0],
                                     dependencies: [isaspec_dep, json_dep])
