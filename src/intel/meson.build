subdir('dev')
subdir('isa')
subdir('sim')
if 'brw' in backends
  subdir('compiler')
endif
