fault_sources = files('main.cpp', 'subject.cpp')
foreach name : backends
  fault_sources += files(name + '.cpp')
endforeach
if 'brw' in backends or 'visa' in backends
  fault_sources += files('eu.cpp')
endif

planted_faults = executable('planted_faults', fault_sources,
  kwargs: test_settings,
  dependencies: [check_dep, backend_deps, 'nouveau' in backends ? nouveau_dep : []])

fault_folders = []
foreach folder : ['examples', 'src/check/tests/cases', 'src/intel/tests/shaders']
  fault_folders += meson.project_source_root() / folder
endforeach
foreach name : backends
  foreach size : [['unit', '80'], ['long', '2400']]
    test(f'planted_faults_@name@_' + size[0], planted_faults,
         args: [name == 'r600' ? 'sb' : name, size[1], fault_folders], suite: size[0],
         timeout: 1200)
  endforeach
endforeach
