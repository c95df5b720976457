# Bash looks for a file with the command's own name, so this one needs a folder to itself.
installed_with_command += custom_target('bash_completion', output: 'caprock',
  command: [caprock, 'completion', 'bash'],
  capture: true, install: true, install_dir: datadir / 'bash-completion/completions')
