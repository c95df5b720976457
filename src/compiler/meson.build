subdir('isaspec')
subdir('program')
subdir('nir')
subdir('spirv')
