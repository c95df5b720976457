cli_env = test_env + {'CAPROCK': caprock.full_path()}
if is_ndebug
  cli_env += {'CAPROCK_NDEBUG': '1'}
endif

pytest = ['-m', 'pytest', '-qq', '-o', 'console_output_style=classic', '-p', 'no:cacheprovider',
          '--tap']

foreach name : ['asm', 'bad_input', 'brw', 'check', 'commands', 'compile', 'fuzz', 'loops', 'r600',
                'run', 'page', 'report', 'views', 'visa']
  test(name, python,
       args: [pytest, files(f'test_@name@.py')],
       depends: caprock, protocol: 'tap', env: cli_env, suite: 'cli', timeout: 300)
endforeach

if get_option('vulkan')
  test('exec', python,
       args: [pytest, files('test_exec.py')],
       depends: [caprock, libvulkan], protocol: 'tap', env: cli_env, suite: 'cli', timeout: 300)
  piglit_args = [files('../../../.gitlab-ci/piglit.py'), '--caprock', caprock]
  foreach backend, target : {'brw': 'tgl', 'nouveau': 'sm75', 'r600': 'cypress'}
    if backend in backends
      test('piglit_' + target, python, args: [piglit_args, '--sample', '200', target],
           depends: libvulkan, env: test_env, suite: 'oracle', timeout: 300)
      test('piglit_all_' + target, python, args: [piglit_args, target],
           depends: libvulkan, env: test_env, suite: 'long', timeout: 3600)
    endif
  endforeach
endif

# The wrapped functions are the two forms of caprock::compile.
caprock_with_bug = executable('caprock-with-bug', with_bug_source,
  objects: caprock.extract_all_objects(recursive: false),
  link_with: planted_bugs,
  link_args: [
    '-Wl,--wrap=_ZN7caprock7compileERNS_3nir6ShaderERKNS_6TargetERNS_14CompileContextE',
    '-Wl,--wrap=_ZN7caprock7compileESt4spanIKjLm18446744073709551615EERKNS_5spirv16TranslateOptionsERKNS_6TargetERNS_14CompileContextE',
  ],
  kwargs: test_settings,
  dependencies: tools_deps)
test('finding_bugs', python,
     args: [pytest, files('test_finding_bugs.py')],
     depends: [caprock, caprock_with_bug], protocol: 'tap', env: cli_env, suite: 'cli',
     timeout: 300)

if 'nouveau' in backends
  foreach name : ['nouveau', 'nouveau_ir']
    test(name, python,
         args: [pytest, files(f'test_@name@.py')],
         depends: caprock, protocol: 'tap', env: cli_env, suite: 'cli', timeout: 300)
  endforeach
  nouveau_cases = meson.project_source_root() / 'src/check/tests/cases'
  test('nouveau_nvdisasm', python, args: [nouveau_witness, 'nvdisasm', caprock, nouveau_cases],
       env: test_env, suite: 'oracle', timeout: 300)
  test('nouveau_hardware', python, args: [nouveau_hardware, caprock, nouveau_cases],
       env: test_env, suite: 'hardware', timeout: 300)
endif

if 'r600' in backends
  witness_args = ['--caprock', caprock, '--tool', r600_code_tool]
  foreach name, script : r600_witnesses
    test(f'r600_@name@_witness', python, args: [script, witness_args], env: test_env,
         suite: 'oracle', timeout: 600)
  endforeach
  test('r600_mesa_corpus', python,
       args: [r600_witnesses['mesa'], witness_args, '--all', '--shaders', '120'],
       env: test_env, suite: 'corpus', timeout: 3600)
endif

if 'visa' in backends
  visa_tools = [caprock, eu_code_tool, visa_piglit_tool]
  foreach check : [['emit', 'oracle'], ['finalize', 'corpus'], ['run', 'corpus']]
    test('visa_' + check[0], python,
         args: [visa_corpus, check[0], '--build', meson.project_build_root()],
         depends: visa_tools, env: test_env, suite: check[1], timeout: 3600)
  endforeach
endif
