eu_isa = custom_target('eu_isa',
  input: ['eu.xml', 'compaction.xml', 'compaction_tables.xml', 'values.xml'],
  output: ['eu_isa.h', 'eu_isa.cpp'],
  command: isaspec_command,
  depend_files: isaspec_files,
  env: generator_env)
eu_descriptors = custom_target('eu_descriptors',
  input: 'messages.xml',
  output: ['descriptors.h', 'descriptors.cpp'],
  command: isaspec_command,
  depend_files: isaspec_files,
  env: generator_env)

intel_isa_deps = [intel_dev_dep, isaspec_dep, program_dep, json_dep]
libintel_isa = static_library('caprock_intel_isa',
  eu_isa,
  eu_descriptors,
  files(
    'accesses.cpp',
    'assemble.cpp',
    'assemble_listing.cpp',
    'compaction.cpp',
    'decode.cpp',
    'disassemble.cpp',
    'hazard.cpp',
    'inst.cpp',
    'launch_json.cpp',
    'launch_state.cpp',
    'messages.cpp',
    'read_inst.cpp',
    'rules/jump.cpp',
    'rules/region.cpp',
    'rules/scoreboard.cpp',
    'rules/send.cpp',
    'rules/type.cpp',
    'sampler_parameters.cpp',
    'scoreboard.cpp',
    'swsb.cpp',
    'validate.cpp',
  ),
  kwargs: source_settings,
  dependencies: intel_isa_deps)
intel_isa_dep = declare_dependency(link_with: libintel_isa, dependencies: intel_isa_deps)

if with_tests
  eu_code_tool = executable('eu_code_tool', files('tests/eu_code_tool.cpp'),
    kwargs: source_settings,
    dependencies: intel_isa_dep)
  iga_check = files('tests/iga_check.py')
  foreach target : ['skl', 'tgl', 'dg2', 'lnl']
    test('iga64_forms_' + target, python,
         args: [iga_check, '--target', target, '--tool', eu_code_tool, '--sample'],
         env: test_env, suite: 'oracle')
  endforeach

  test('intel_isa', executable('intel_isa_test',
    files(
      'tests/codec_test.cpp',
      'tests/launch_state_test.cpp',
      'tests/messages_test.cpp',
      'tests/rules_test.cpp',
    ),
    kwargs: test_settings,
    dependencies: [intel_isa_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
endif
