subdir('isa')
subdir('sim')
subdir('codegen')
if with_tests
  subdir('tests')
endif
