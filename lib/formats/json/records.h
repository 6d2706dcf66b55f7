/* JSON that holds flat records rather than events: an array of objects, or an object of such
 * arrays.
 */
#ifndef TRA_FORMATS_JSON_RECORDS_H
#define TRA_FORMATS_JSON_RECORDS_H

#include "base/pool.h"
#include "base/source.h"

/* In a record's `texts`; `end` is 0 for none. */
typedef struct tra_json_place {
    size_t start, end;
} tra_json_place;

typedef struct tra_json_record {
    tra_buffer list;  /* the key of the array that it is in; empty if that is the root */
    tra_pool names;   /* of the members of all records so far */
    tra_buffer texts; /* of this one's values */
    TRA_VECTOR(tra_json_place) values; /* per name */
} tra_json_record;

/* A string unescaped, a number as it is spelled, or an array's items with NUL between them. Absent
 * for null, and for a member that the record lacks. */
tra_text tra_json_record_text(const tra_json_record *record, const char *name);

typedef tra_error *(*tra_json_record_fn)(void *context, const tra_json_record *record);

/* Visits each record in turn. Invalid JSON is TRA_ERROR_DAMAGED. */
TRA_CHECKED tra_error *tra_json_read_records(tra_source *source, tra_json_record_fn visit,
                                             void *context);

#endif
