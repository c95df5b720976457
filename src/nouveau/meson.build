subdir('isa')
subdir('sim')
if with_tests
  subdir('tests')
endif
