subdir('isaspec')
subdir('program')
subdir('nir')
subdir('nir/interp')
subdir('spirv')
subdir('backend')

if with_tests
  subdir('nir/analysis/tests')
  subdir('nir/opt/tests')
endif
