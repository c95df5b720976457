r600_isa = custom_target('r600_isa',
  input: ['r600.xml', 'opcodes.xml'],
  output: ['r600_isa.h', 'r600_isa.cpp'],
  command: isaspec_command,
  depend_files: isaspec_files,
  env: generator_env)

libr600_isa = static_library('caprock_r600_isa',
  files(
    'acknowledgements.cpp',
    'alu_eval.cpp',
    'assemble.cpp',
    'bytecode.cpp',
    'decode.cpp',
    'disassemble.cpp',
    'launch_state.cpp',
    'mesa_launch.cpp',
    'read_inst.cpp',
    'read_ports.cpp',
    'validate.cpp',
  ),
  r600_isa,
  kwargs: source_settings,
  dependencies: [isaspec_dep, json_dep])
r600_isa_dep = declare_dependency(link_with: libr600_isa, sources: r600_isa[0],
                                  dependencies: [isaspec_dep, json_dep])
