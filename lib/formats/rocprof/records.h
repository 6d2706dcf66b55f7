/* Turning rocprofv3's records into spans, however they were spelled. Running out of memory sets the
 * trace's `failed`. */
#ifndef TRA_FORMATS_ROCPROF_RECORDS_H
#define TRA_FORMATS_ROCPROF_RECORDS_H

#include "base/map.h"
#include "formats/format.h"
#include "formats/gpu_words.h"
#include "model/arguments.h"

/* Its numbers may be TRA_NULL_INT. */
typedef struct rocprof_record {
    tra_span span;    /* with its times, name, category and kind */
    uint32_t process; /* in the trace */
    uint32_t scope;   /* numbers the processes of the file, each of which has its own ids */
    int64_t gpu;
    int64_t lane; /* the queue of a kernel, the stream of a copy, the thread of the rest */
    int64_t correlation;
    int64_t dispatch; /* what a kernel shares with its counters */
} rocprof_record;

/* A kernel that counters were collected for. */
typedef struct rocprof_counted {
    rocprof_record record;
    uint32_t arguments;   /* in `counted_arguments` */
    uint32_t first, last; /* of its values */
    bool is_added;
} rocprof_counted;

typedef struct rocprof_value {
    double sum;
    uint32_t name, next;
} rocprof_value;

/* Zero it, and set `decoding`. */
typedef struct rocprof_records {
    tra_decoding *decoding;
    tra_buffer arguments; /* of the next record; the caller packs them if they are wanted */
    /* HIP's calls were traced. Otherwise GPU work has the correlation id of its marker. */
    bool has_hip_calls;
    bool has_times; /* some event of the file has */

    tra_pool counted_keys, counted_arguments;
    TRA_VECTOR(rocprof_counted) counted; /* per key */
    TRA_VECTOR(rocprof_value) values;
    tra_map value_of; /* by kernel and name */
    size_t next_counted;
    tra_buffer scratch;
} rocprof_records;

/* What a record has that makes these times unusable, or NULL. */
const char *tra_rocprof_fault_of_times(int64_t start, int64_t end);

/* The trace's process, named after its program if that is not empty. `host` is in its names. */
uint32_t tra_rocprof_process(rocprof_records *self, tra_text program, int64_t pid, uint32_t host);

/* Records the model of a GPU. */
void tra_rocprof_describe_gpu(rocprof_records *self, int64_t gpu, tra_text product);

/* The kind of a call, or of what rocprofiler-systems repeats among its calls. */
enum tra_kind tra_rocprof_kind_of_call(tra_text category, tra_text name);

/* A kernel gets the counters that were given for it before. */
void tra_rocprof_add(rocprof_records *self, const rocprof_record *record);

/* The same for what the runtime does with memory, which lies within a call. */
void tra_rocprof_add_allocation(rocprof_records *self, const rocprof_record *record);

/* Keeps a kernel, whose times are 0 if unknown, and gives its number for tra_rocprof_count(). */
uint32_t tra_rocprof_find_counted(rocprof_records *self, const rocprof_record *kernel);

/* Adds to one of its counters, whose name is in the trace. */
void tra_rocprof_count(rocprof_records *self, uint32_t kernel, uint32_t name, double value);

/* At the end: adds a batch of the kernels that only their counters tell of. True after the last. */
bool tra_rocprof_add_counted(rocprof_records *self, const char *path);

void tra_rocprof_records_release(rocprof_records *self);

#endif
