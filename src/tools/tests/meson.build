cli_env = test_env + {'CAPROCK': caprock.full_path()}
if get_option('b_ndebug') == 'true' or (get_option('b_ndebug') == 'if-release' and
                                        get_option('buildtype') in ['release', 'plain'])
  cli_env += {'CAPROCK_NDEBUG': '1'}
endif

foreach name : ['bad_input', 'brw', 'check', 'commands', 'compile', 'fuzz', 'loops', 'run', 'report']
  test(name, python,
       args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', '--tap', files(f'test_@name@.py')],
       depends: caprock, protocol: 'tap', env: cli_env, suite: 'cli', timeout: 300)
endforeach
