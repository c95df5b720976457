subdir('program')
subdir('nir')
subdir('spirv')
