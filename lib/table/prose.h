/* The sentences of a digest. Each tra_say_* call adds `words`, and then its figure or name, to the
 * paragraph being written. Running out of memory fails the report. */
#ifndef TRA_TABLE_PROSE_H
#define TRA_TABLE_PROSE_H

#include "table/report.h"

/* Set `report`, which may be NULL, and zero the rest. */
typedef struct tra_prose {
    tra_report *report;
    size_t longest_name; /* in bytes; 0 keeps names whole */
    tra_buffer text;     /* the paragraph so far */
    tra_indexes names;   /* in that, as in a section */
} tra_prose;

void tra_say(tra_prose *prose, const char *words);

/* Not for names from a trace. */
void tra_say_format(tra_prose *prose, const char *format, ...) TRA_PRINTF(2, 3);

/* The only way for a name from a trace to enter a sentence: a function, a marker, a file. */
void tra_say_name(tra_prose *prose, const char *words, tra_text name);

void tra_say_time(tra_prose *prose, const char *words, tra_int128 nanoseconds);

/* As a percentage. */
void tra_say_ratio(tra_prose *prose, const char *words, double ratio);

/* Likewise; any part of nothing is 0%. */
void tra_say_share(tra_prose *prose, const char *words, tra_int128 part, tra_int128 whole);

/* "1 copy", "2 copies". */
void tra_say_count(tra_prose *prose, const char *words, int64_t count, const char *one,
                   const char *many);

/* Adds a space, unless the sentence is the paragraph's first. */
void tra_begin_sentence(tra_prose *prose);

/* Adds the last words, and gives the paragraph to the report unless it is empty. */
void tra_end_paragraph(tra_prose *prose, const char *words);

/* Gives the report the text so far as the heading of a table, which it takes over. */
void tra_end_heading(tra_prose *prose, tra_table *table);

void tra_prose_release(tra_prose *prose);

#endif
