/* Telling the Chrome JSON that this library wrote from a producer's. */
#ifndef TRA_FORMATS_CHROME_EXPORT_H
#define TRA_FORMATS_CHROME_EXPORT_H

#include "formats/format.h"

/* Ours has a metadata event of reserved.h before any other kind of event. */
TRA_CHECKED tra_error *tra_chrome_check_export(tra_file *file, tra_text head);

/* A format's check_forks(). Only our own timelines have any. */
TRA_CHECKED tra_error *tra_chrome_check_forks(tra_listing *listing, bool *has_forks);

#endif
