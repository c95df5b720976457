# For custom_target(input: XML, output: [HEADER, SOURCE], env: generator_env).
isaspec_command = [python, files('generate.py'), '@INPUT0@', '@OUTPUT@']
isaspec_files = files(
  'codegen.py',
  'document.py',
  'isa.cpp.mako',
  'isa.h.mako',
  'layout.py',
  'model.py',
)

libisaspec = static_library('caprock_isaspec', files('listing.cpp', 'runtime.cpp'),
  kwargs: source_settings,
  dependencies: util_dep)
isaspec_dep = declare_dependency(link_with: libisaspec, dependencies: util_dep)

if with_tests
  toy_isa = custom_target('toy_isa',
    input: 'tests/toy.xml',
    output: ['toy_isa.h', 'toy_isa.cpp'],
    command: isaspec_command,
    depend_files: isaspec_files,
    env: generator_env)
  test('isaspec', executable('isaspec_test', files('tests/toy_test.cpp'), toy_isa,
    kwargs: test_settings,
    dependencies: [isaspec_dep, gtest_dep]), protocol: 'gtest', env: test_env, suite: 'unit')
  test('isaspec_model', python, args: files('tests/test_model.py'), env: generator_env,
       suite: 'unit')
endif
