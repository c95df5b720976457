nir_opcode_table = files('meaning.py', 'opcode_table.py', 'opcodes.py')
nir_generated_headers = []
nir_files = files(
  'analysis/assignments.cpp',
  'analysis/descriptor_slots.cpp',
  'analysis/divergence.cpp',
  'analysis/float_range.cpp',
  'analysis/int_range.cpp',
  'analysis/loop_analysis.cpp',
  'analysis/pressure.cpp',
  'builder.cpp',
  'clone.cpp',
  'constant_eval.cpp',
  'control_flow.cpp',
  'float_ops.cpp',
  'instr.cpp',
  'metadata.cpp',
  'named_passes.cpp',
  'nir.cpp',
  'pass_runner.cpp',
  'pipeline.cpp',
  'type.cpp',
)

foreach name : ['opcodes.h', 'builder_ops.inc', 'opcodes.cpp', 'constant_eval_ops.cpp',
                'intrinsics.h', 'intrinsic_indices.inc', 'intrinsics.cpp']
  of_intrinsics = name.startswith('intrinsic')
  generated = custom_target(name,
    input: [of_intrinsics ? 'intrinsics_gen.py' : 'opcodes_gen.py', name + '.mako'],
    output: name,
    command: [python, '@INPUT@', '@OUTPUT@'],
    depend_files: of_intrinsics ? files('intrinsics.py') : nir_opcode_table,
    env: generator_env)
  if name.endswith('.cpp')
    nir_files += generated
  else
    nir_generated_headers += generated
  endif
endforeach

subdir('lower')
subdir('analysis/loop')
subdir('opt')
subdir('text')
subdir('validate')

libnir = static_library('caprock_nir', nir_files, nir_generated_headers,
  kwargs: source_settings,
  dependencies: program_dep)
nir_dep = declare_dependency(link_with: libnir, sources: nir_generated_headers,
                             dependencies: program_dep)

if with_tests
  subdir('tests')
  subdir('lower/tests')
endif
