# Each module follows those that it imports.
page_modules = files(
  'page/dom.mjs',
  'page/model.mjs',
  'page/format.mjs',
  'page/theme.mjs',
  'page/layout.mjs',
  'page/view.mjs',
  'page/canvas.mjs',
  'page/ruler.mjs',
  'page/bars.mjs',
  'page/plot.mjs',
  'page/marks.mjs',
  'page/details.mjs',
  'page/search.mjs',
  'page/table.mjs',
  'page/pointer.mjs',
  'page/keyboard.mjs',
  'page/main.mjs',
)

library_sources += custom_target('document.h',
  input: ['page/page.html', 'page/page.css', page_modules],
  output: 'document.h',
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'],
)

library_sources += files(
  'compile_timeline.c',
  'counters.c',
  'html.c',
  'rows.c',
  'spans.c',
  'totals.c',
  'values.c',
)
