subdir('program')
subdir('nir')
