subdir('isa')
subdir('sim')
