opt_test = executable('opt_test',
  files(
    'constant_eval_test.cpp',
    'control_flow_test.cpp',
    'divergence_test.cpp',
    'expansion_test.cpp',
    'memory_test.cpp',
    'pipeline_test.cpp',
    'random_shader.cpp',
    'rule_table_test.cpp',
    'simplify_test.cpp',
  ),
  kwargs: test_settings,
  dependencies: [nir_test_dep, interp_dep])
test('nir_opt', opt_test, args: '--gtest_filter=-*Long.*',
     protocol: 'gtest', env: test_env, suite: 'unit', timeout: 120)
test('nir_opt_long', opt_test, args: '--gtest_filter=*Long.*',
     protocol: 'gtest', env: test_env, suite: 'long', timeout: 1800)

test('nir_rule_proofs', python, args: files('../proof/prove.py'),
     env: generator_env, suite: 'long', timeout: 3600)
test('nir_rule_prover', python,
     args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', files('test_prove.py')],
     env: generator_env, suite: 'unit', timeout: 120)
