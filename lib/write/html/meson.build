# Each module follows those that it imports.
shared_page_files = files(
  'shared/base.css',
  'shared/table.css',
  'shared/dom.mjs',
  'shared/format.mjs',
  'shared/theme.mjs',
  'shared/table.mjs',
)

embed_page = [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@']

page_modules = files(
  'page/model.mjs',
  'page/windows.mjs',
  'page/edges.mjs',
  'page/names.mjs',
  'page/subjects.mjs',
  'page/colours.mjs',
  'page/layout.mjs',
  'page/view.mjs',
  'page/folding.mjs',
  'page/canvas.mjs',
  'page/shading.mjs',
  'page/bars.mjs',
  'page/arrows.mjs',
  'page/ruler.mjs',
  'page/plot.mjs',
  'page/marks.mjs',
  'page/describe.mjs',
  'page/details.mjs',
  'page/query.mjs',
  'page/search.mjs',
  'page/table.mjs',
  'page/header.mjs',
  'page/cursor.mjs',
  'page/pointer.mjs',
  'page/keyboard.mjs',
  'page/main.mjs',
)

library_sources += custom_target('document.h',
  input: ['page/page.html', shared_page_files, 'page/page.css', page_modules],
  output: 'document.h',
  command: embed_page,
)

report_modules = files(
  'report/cells.mjs',
  'report/tooltip.mjs',
  'report/series.mjs',
  'report/tables.mjs',
  'report/frame.mjs',
  'report/stacks.mjs',
  'report/line.mjs',
  'report/matrix.mjs',
  'report/flame.mjs',
  'report/main.mjs',
)

library_sources += custom_target('report_document.h',
  input: ['report/report.html', shared_page_files, 'report/report.css', report_modules],
  output: 'report_document.h',
  command: embed_page,
)

library_sources += files(
  'compile_timeline.c',
  'counters.c',
  'html.c',
  'report.c',
  'rows.c',
  'spans.c',
  'times.c',
  'totals.c',
  'values.c',
)
