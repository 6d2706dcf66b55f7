/* Reads a source line by line, past any byte-order mark and without line endings. */
#ifndef TRA_BASE_LINES_H
#define TRA_BASE_LINES_H

#include "base/source.h"

typedef struct tra_lines {
    tra_stream *stream;
    const char *path;
    size_t longest;
    tra_buffer buffer;
    size_t next;     /* where the next line starts in buffer */
    int64_t number;  /* of the line last given, from 1 */
    bool is_partial; /* that line had no newline, so it may be cut */
    bool has_ended;
} tra_lines;

/* Close `lines` even after a failure. A line over `longest` bytes is an error. */
TRA_CHECKED tra_error *tra_lines_open(tra_lines *lines, tra_source *source, size_t longest);

/* Gives the next line, which lives until the next call; absent text at the end. */
TRA_CHECKED tra_error *tra_lines_next(tra_lines *lines, tra_text *line);

void tra_lines_close(tra_lines *lines);

#endif
