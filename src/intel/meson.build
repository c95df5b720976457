subdir('dev')
subdir('isa')
subdir('sim')
subdir('common')
if 'brw' in backends
  subdir('compiler')
endif
if 'visa' in backends
  subdir('visa')
endif
