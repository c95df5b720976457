# Two precompiled headers serve every target. Meson would make one for each, at about the cost of
# five source files. If the flags here miss one that matters, GCC reads the header as text.
source_settings = {}
# Test bodies run once: optimising them only slows the build.
test_settings = {'override_options': ['optimization=0']}

if get_option('b_pch') and cpp.get_id() == 'gcc' and get_option('optimization') != 'plain'
  # What most targets get from their dependencies.
  common = ['-pthread', '-DGTEST_HAS_PTHREAD=1']
  flags = ['-std=c++20', common, '-D_FILE_OFFSET_BITS=64', project_arguments, get_option('cpp_args')]
  if get_option('debug') and '-g1' not in project_arguments
    flags += '-g'
  endif
  if get_option('b_sanitize') != 'none'
    flags += '-fsanitize=' + get_option('b_sanitize')
  endif
  if is_ndebug
    flags += '-DNDEBUG'
  endif

  settings = {}
  foreach name, level : {'standard_pch.h': get_option('optimization'), 'test_pch.h': '0'}
    # GCC looks for the compiled header beside the text.
    header = import('fs').copyfile(name)
    compiled = custom_target(input: header, output: name + '.gch', depfile: name + '.d',
      command: [cpp.cmd_array(), flags, '-O' + level, '-I' + meson.current_source_dir(),
                '-x', 'c++-header', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
    settings += {name: {'sources': compiled,
                        'cpp_args': [common, '-Wno-invalid-pch', '-include',
                                     meson.current_build_dir() / name]}}
  endforeach
  source_settings += settings['standard_pch.h']
  test_settings += settings['test_pch.h']
endif
