libnouveau_test = static_library('caprock_nouveau_test',
  files('outside_tools.cpp', 'wait_purpose.cpp'),
  kwargs: test_settings,
  dependencies: nouveau_isa_dep)

test('nouveau_ptxas', executable('nouveau_ptxas_test', files('ptxas_test.cpp'),
  kwargs: test_settings,
  link_with: libnouveau_test,
  dependencies: [nouveau_sim_dep, gtest_dep]),
  protocol: 'gtest', env: test_env, suite: 'oracle', timeout: 120)

# These need the caprock command, so its tests run them.
nouveau_hardware = files('hardware.py')
nouveau_witness = files('witness.py')
