foreach target : ['skl', 'tgl', 'dg2', 'lnl']
  witness = [files('mesa_witness.py'), '--target', target, '--caprock', caprock,
             '--code-tool', eu_code_tool]
  test('mesa_witness_' + target, python, args: witness + ['cases', 'shaders'],
       env: test_env, suite: 'long', timeout: 900)
  test('mesa_corpus_' + target, python, args: witness + ['corpus'],
       env: test_env, suite: 'corpus', timeout: 3600)
endforeach
