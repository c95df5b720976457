subdir('dev')
subdir('isa')
subdir('sim')
