# In a folder of their own, since a completion has the name of its program.
foreach name, program : programs
  custom_target(name + '.1',
    output: name + '.1',
    command: [program, '--help=man'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
    install_tag: 'man',
  )
  custom_target(name + '-completion',
    output: name,
    command: [program, '--help=bash'],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'bash-completion/completions',
    install_tag: 'runtime',
  )
endforeach
