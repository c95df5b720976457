fs = import('fs')

page_scripts = ''
foreach name : ['elements', 'code_view', 'flow_view', 'summary_view', 'passes_view', 'page']
  page_scripts += fs.read(f'@name@.js')
endforeach
page_text = fs.read('page.html').replace('/* styles */', fs.read('page.css'))
page_text = page_text.replace('/* scripts */', page_scripts)

page_sources = [
  files('line_diff.cpp', 'page.cpp', 'pass_changes.cpp'),
  configure_file(input: 'page_template.h.in', output: 'page_template.h',
                 configuration: {'PAGE': page_text}),
]
