/* Ninja's build log.
 *
 * Each command is a span of kind command on a queue. It is named by its first relative output, and
 * its category is "compile", "link", "archive" or "other". Its arguments:
 *
 *     run            the number of its run, from 1
 *     outputs        every output, a line each
 *     hash           of the command line; version 4 has the line itself, as the span's detail
 *     run_offset_ns  where its run's clock starts, when several runs are laid end to end
 *     run_origin_ns  the Unix time at which its run began, if known
 *
 * The metadata are "version", "runs" and "run_rule". The file has an origin only when one run is
 * read.
 */
#ifndef TRA_FORMATS_NINJA_NINJA_H
#define TRA_FORMATS_NINJA_NINJA_H

#include "formats/format.h"

extern const tra_format tra_ninja_format;

#endif
