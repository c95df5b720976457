subdir('dev')
subdir('isa')
