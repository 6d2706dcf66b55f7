/* The interface behind which every format is read. read/detect.c lists the formats. */
#ifndef TRA_FORMATS_FORMAT_H
#define TRA_FORMATS_FORMAT_H

#include "base/diagnostics.h"
#include "base/source.h"
#include "model/options.h"
#include "model/trace.h"

enum {
    /* How much of a file recognize() sees. */
    TRA_HEAD_BYTES = 4096,
    /* About how many events one step should add. */
    TRA_BATCH_EVENTS = 4096,
    /* A step ends after this much text, however few its events. */
    TRA_STEP_BYTES = 4 << 20,
};

/* What the consumer will look at. A decoder may leave out the rest, and should where that is
 * faster. */
enum tra_want {
    TRA_WANT_SPANS = 1,
    TRA_WANT_DETAILS = 2,
    TRA_WANT_ARGUMENTS = 4,
    TRA_WANT_LINKS = 8,
    TRA_WANT_SAMPLES = 16,
    TRA_WANT_EVERY_RUN = 256, /* of a build log, whichever the options choose */
    /* Sampled stacks as spans that nest, in place of one span for each run of an element. */
    TRA_WANT_STACKS = 1 << 20,
    TRA_WANT_ALL = 31,
    /* In a stream: once a track has an event, its names and numbers stay until the last step. */
    TRA_WANT_STEADY_NAMES = 32,
    /* With the arguments: those of copies, collectives and allocations, and a call's "size", will
     * do. The next adds those of operators. */
    TRA_WANT_FEW_ARGUMENTS = 1 << 12,
    TRA_WANT_SHAPES = 1 << 13,
    /* Nothing is needed of a track that the filters drop, other than the track itself. */
    TRA_WANT_ONLY_KEPT_TRACKS = 1 << 24,
    TRA_WANT_EXCHANGES = 1024, /* of a part that is held whole */
};

/* The build log that a build tool keeps at the top of its folder. */
#define TRA_BUILD_LOG_NAME ".ninja_log"

typedef struct tra_container tra_container;
typedef struct tra_format tra_format;

/* One file, archive or database of an input. */
typedef struct tra_file {
    const char *name;
    tra_source *source;
    const tra_format *format;
    const char *absence; /* in place of a format that this build leaves out: its `absence` */
    bool is_gzip;
    bool resembles_trace; /* so it is worth a mention if it is skipped as no trace */
    bool is_export;       /* a timeline that this library wrote; known only of a path */
    bool is_one_of_few;   /* the input has no more files than threads, so each may stay unpacked */
    const tra_container *container; /* or NULL */
    void *contents;                 /* the container's own; it lasts through every pass */
    /* What the file's parts have in common: set by list_parts(), and released after the last part.
     * Parts on different threads use it at once. */
    void *shared;
    /* In place of a source: a file of a trace in memory. */
    const tra_trace *trace;
    uint32_t trace_file;
    /* If it stands for a run of several files: those. Its own source is then empty. */
    TRA_VECTOR(struct tra_file) members;
} tra_file;

/* What can be decoded on its own. All the spans of a track are in one part, unless it is a slice.
 */
typedef struct tra_part {
    const char *label; /* for people, or NULL; static or owned by `shared` */
    int64_t bytes;     /* roughly its share of the file, for progress */
    int64_t key[4];    /* the format's own */
    bool is_slice;     /* a range of the rows of queues or samples */
} tra_part;

typedef struct tra_listing {
    tra_file *file;
    const tra_options *options;
    bool may_slice; /* into pieces whose size does not depend on the number of threads */
    tra_diagnostics *diagnostics;
    TRA_VECTOR(tra_part) parts;
} tra_listing;

/* Something that a file defines apart from its events, such as a region of an OTF2 archive. */
typedef struct tra_definition {
    const char *type;
    int64_t id, parent; /* the file's own numbers, or TRA_NULL_INT */
    tra_text name;
    tra_text fields; /* packed as arguments are */
} tra_definition;

typedef struct tra_definition_sink {
    void (*put)(void *context, const tra_definition *definition);
    void *context;
} tra_definition_sink;

typedef struct tra_decoding {
    tra_file *file;
    const tra_part *part;
    const tra_options *options;
    uint32_t wants;         /* tra_want bits */
    uint32_t kinds;         /* a track may be left out if it has none of these kinds */
    int64_t from_ns, to_ns; /* the window, for what cannot be clipped later: sampled stacks */
    /* The trace keeps every event until the part ends. Otherwise its spans, samples and texts may
     * be cleared between steps, so a decoder holds no ids of texts across them. */
    bool is_held;
    size_t threads; /* that the part may use, with the caller's: its share of the job's */
    /* It holds file 0 already; a file's metadata goes in its first part. A later step must not move
     * a span, nor change its track or start. */
    tra_trace *trace;
    tra_diagnostics *diagnostics;

    /* Set by the decoder. */
    int64_t bytes_done;     /* of the part's bytes */
    bool has_events;        /* only needed when events are left out: the file is not empty */
    bool has_skipped_track; /* with events, under TRA_WANT_ONLY_KEPT_TRACKS */
    bool has_restarted;     /* the trace was cleared, to read the part again */
    bool is_done;           /* the tracks and the file's origin are now final */
} tra_decoding;

/* A syntax that several formats share, such as JSON or SQLite. Those formats are its dialects. The
 * container is recognised first; then its dialects are tried, in the order of the list of formats.
 */
struct tra_container {
    /* Both as a format's. */
    bool (*recognize)(tra_text head);
    bool (*is_companion)(const char *path, bool is_folder);
    /* Optional. Adds the names that tell dialects apart: a database's tables, JSON's first key. */
    tra_error *(*list_names)(tra_file *file, tra_text head, tra_pool *names);
    /* Optional. The error for a file of no known dialect, which otherwise is of no container. */
    tra_error *(*refuse)(const tra_file *file);
    /* Optional. Releases the file's `contents`. */
    void (*close)(void *contents);
};

/* Damage that leaves earlier events whole is a diagnostic, not an error. TRA_ERROR_FORMAT means
 * "not a trace after all": inside a folder such a file is skipped. */
struct tra_format {
    const char *name;
    const char *title;              /* in the list of what can be read: "a ninja log" */
    uint32_t traits;                /* tra_trait bits */
    const tra_container *container; /* NULL unless it is a dialect */
    /* Judges the first bytes, decompressed and past any byte-order mark. Optional in a dialect. */
    bool (*recognize)(tra_text head);
    /* Optional, in a dialect. Judges the names that the container lists. */
    bool (*recognize_names)(const tra_pool *names);
    /* Set in a look-alike, which is recognised but not read, and needs none of what follows: what
     * the file is and, after a semicolon, what to give instead. */
    const char *refusal;
    /* Set in a format whose decoder this build leaves out: what the file is, and how to build so
     * that it is read. */
    const char *absence;
    /* For a format that takes files which may prove to be anything: words, then NULL, of which a
     * trace has one among its first bytes. */
    const char *const *signs;
    /* Optional. Sets the file's `is_export`. It may read the file, and sees the head too. */
    tra_error *(*check_export)(tra_file *file, tra_text head);
    /* Optional. Whether an entry of a folder belongs to a file beside it, and is to be passed over.
     */
    bool (*is_companion)(const char *path, bool is_folder);
    /* Optional. Files whose paths have the same prefix are one run, and are read as one file with
     * `members`. Absent text for a file that stands alone. */
    tra_text (*run_prefix)(tra_text path);
    /* Optional. Tells, without decoding events, whether threads may fork others in the file. */
    tra_error *(*check_forks)(tra_listing *listing, bool *has_forks);
    /* Optional. The same for launches that are matched across parts, rather than given as links. */
    tra_error *(*check_late_links)(tra_listing *listing, bool *has_late_links);
    /* Optional. Gives the file's definitions, without decoding events. */
    tra_error *(*list_definitions)(tra_listing *listing, tra_definition_sink sink);
    /* rocprofv3 can write one run in several formats. Of those in a folder only the one with the
     * lowest `run_choice`, which holds the most, is read. It is 0 in other formats. */
    int run_choice;
    /* Between steps its decoder holds no ids of texts, and knows spans only through endpoints and
     * as the last. So others may be taken out of a part that is held. */
    bool lets_go_of_spans;
    /* Optional: by default a file is one part. The list depends only on the file and `may_slice`.
     */
    tra_error *(*list_parts)(tra_listing *listing);
    /* Optional. Also called if list_parts() fails after setting `shared`. */
    void (*release)(void *shared);
    /* close() is called on whatever it stores in `decoder`, even if it fails. */
    tra_error *(*open)(tra_decoding *decoding, void **decoder);
    /* Adds about a batch of events, or sets `is_done`, or both. It must not take long, since work
     * is cancelled between steps. */
    tra_error *(*step)(void *decoder);
    void (*close)(void *decoder);
};

/* The real files that it stands for: its members, or else itself. */
static inline tra_file *tra_file_members(tra_file *file, size_t *count)
{
    *count = file->members.count ? file->members.count : 1;
    return file->members.count ? file->members.items : file;
}

static inline void tra_file_release_shared(tra_file *file)
{
    if (file->shared)
        file->format->release(file->shared);
    file->shared = NULL;
}

static inline void tra_file_release(tra_file *file)
{
    for (size_t i = 0; i < file->members.count; i++)
        tra_file_release(&file->members.items[i]);
    free(file->members.items);
    if (file->contents)
        file->container->close(file->contents);
    tra_source_release(file->source);
}

/* For recognize_names(). */
static inline bool tra_has_name(const tra_pool *names, const char *name)
{
    return tra_pool_find(names, tra_text_of(name)) != 0;
}

static inline uint32_t tra_file_traits(const tra_file *file)
{
    return file->trace ? file->trace->files.items[file->trace_file].traits : file->format->traits;
}

static inline bool tra_wants(const tra_decoding *decoding, enum tra_want want)
{
    return (decoding->wants & want) != 0;
}

#endif
