executable('parser_fuzzer', 'parser_fuzzer.cpp',
  link_args: '-fsanitize=fuzzer',
  dependencies: targets_dep)
