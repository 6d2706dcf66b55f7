check_suites += {
  'html': files('test_html.c'),
  'html-rows': files('test_rows.c'),
}
