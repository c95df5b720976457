# Optimised, unlike other tests: it runs millions of loops.
loop_property_test = executable('loop_property_test', 'counted_loop.cpp', 'loop_property_test.cpp',
                                dependencies: [nir_dep, gtest_dep])
test('loop_property', loop_property_test, args: '--gtest_filter=-*Long.*',
     protocol: 'gtest', suite: 'unit')
test('loop_property_wide', loop_property_test, args: '--gtest_filter=LoopPropertyLong.*',
     protocol: 'gtest', suite: 'long', timeout: 1800)
foreach op : ['iadd', 'isub', 'imul', 'ishl', 'ishr', 'ushr']
  test('loop_property_8bit_' + op, loop_property_test, args: '--gtest_filter=*EveryByte*/' + op,
       protocol: 'gtest', suite: 'long', timeout: 3600)
endforeach

loop_test = executable('loop_test',
  files(
    '../../opt/tests/loop_unroll_test.cpp',
    'counted_loop.cpp',
    'loop_analysis_test.cpp',
  ),
  kwargs: test_settings,
  dependencies: [nir_test_dep, interp_dep])
test('loops', loop_test, args: '--gtest_filter=-*Long.*', protocol: 'gtest', suite: 'unit',
     timeout: 120)
test('loops_long', loop_test, args: '--gtest_filter=*Long.*', protocol: 'gtest', suite: 'long',
     timeout: 1800)
