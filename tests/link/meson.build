check_suites += {
  'link-edges': files('edges.c'),
  'link-identity': files('identity.c'),
}
