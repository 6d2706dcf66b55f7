/* An RPD file's API calls and roctx markers (rocpd_api). */
#include "formats/rocpd/rpd.h"

#include <inttypes.h>

enum {
    CALL_START,
    CALL_END,
    CALL_PID,
    CALL_TID,
    CALL_NAME,
    CALL_ARGUMENTS,
    CALL_DOMAIN,
    CALL_ID
};

/* A key of the memo, whose other keys are names. */
static const int64_t TEXT_INDEX_KEY = -1;

static uint32_t find_thread(rocpd_decoder *self, int64_t pid, int64_t tid)
{
    rocpd_track_key key = tra_rocpd_track_key(self, pid, tid, 0);
    uint32_t known = tra_trace_find_track(self->trace, TRA_KEY(key));
    if (TRA_LIKELY(known != TRA_NONE))
        return known;
    tra_track track = tra_track_blank();
    track.tid = tid;
    track.order = TRA_CHILDREN_FIRST;
    track.name = tid == TRA_NULL_INT ? tra_trace_intern(self->trace, TRA_TEXT("thread"))
                                     : tra_rocpd_format_name(self, "thread %" PRId64, tid);
    tra_process process = tra_process_blank();
    process.pid = pid;
    process.host = tra_rpd_node(self, "pid_stride", pid);
    if (pid != TRA_NULL_INT)
        process.name = tra_rocpd_format_name(self, "process %" PRId64, pid);
    track.process = tra_trace_find_process(self->trace, process);
    return tra_trace_push_keyed_track(self->trace, track, TRA_KEY(key));
}

/* Version 3 moved these texts to a table of their own, whose ids are also valid in the old one. */
static tra_text arguments_of(rocpd_decoder *self, sqlite3_value **cells)
{
    uint32_t which = tra_map_get(&self->memo, (uint64_t)TEXT_INDEX_KEY);
    if (which == TRA_NONE) {
        bool has_moved = tra_rocpd_setting(self, "schema_version") >= 3 ||
                         tra_rocpd_index(self, RPD_LONG_STRINGS)->count;
        which = has_moved ? RPD_LONG_STRINGS : ROCPD_STRINGS;
        tra_rocpd_remember(self, TEXT_INDEX_KEY, which);
    }
    return tra_rocpd_string(self, (int)which, tra_db_int(cells[CALL_ARGUMENTS]));
}

/* Before version 3, only the name tells. The tracer records its own work among the calls. */
static uint32_t guess_category(rocpd_decoder *self, uint32_t call)
{
    uint32_t category = tra_map_get(&self->memo, call);
    if (category != TRA_NONE)
        return category;
    tra_text name = tra_trace_name(self->trace, call);
    bool is_own = tra_text_ends_with(name, TRA_TEXT("Table::writeRows")) ||
                  tra_text_equals(name, TRA_TEXT("hcc_activity_callback")) ||
                  tra_text_equals(name, TRA_TEXT("BLOCKING"));
    bool is_marker = tra_text_equals(name, TRA_TEXT("UserMarker"));
    category = tra_trace_intern(self->trace, tra_text_of(is_marker ? TRA_GPU_MARKER_CATEGORY
                                                         : is_own  ? "tracer"
                                                                   : "api"));
    tra_rocpd_remember(self, call, category);
    return category;
}

static void read_call(void *decoder, sqlite3_value **cells)
{
    rocpd_decoder *self = decoder;
    tra_trace *trace = self->trace;
    /* Of a marker and a call with equal times, the marker is the parent. */
    tra_span span = {.kind = TRA_KIND_REGION, .depth = 1};
    if (!tra_rocpd_read_times(self, cells + CALL_START, &span))
        return;
    span.track = find_thread(self, tra_db_int(cells[CALL_PID]), tra_db_int(cells[CALL_TID]));
    span.name = tra_rocpd_name(self, tra_db_int(cells[CALL_NAME]));
    int64_t domain = tra_db_int(cells[CALL_DOMAIN]);
    span.category = domain == TRA_NULL_INT ? 0 : tra_rocpd_name(self, domain);
    if (!span.category)
        span.category = guess_category(self, span.name);

    bool is_named_in_arguments =
        tra_text_equals(tra_trace_name(trace, span.name), TRA_TEXT("UserMarker"));
    if (is_named_in_arguments ||
        tra_text_equals(tra_trace_name(trace, span.category), TRA_TEXT(TRA_GPU_MARKER_CATEGORY))) {
        span.kind = TRA_KIND_MARKER;
        span.depth = 0;
        span.flags = span.start == span.end ? TRA_FLAG_INSTANT : 0;
    }
    tra_text text = is_named_in_arguments || tra_rocpd_wants(self, TRA_WANT_DETAILS)
                        ? arguments_of(self, cells)
                        : TRA_NO_TEXT;
    if (text.size && is_named_in_arguments)
        span.name = tra_trace_intern(trace, text);
    else if (text.size)
        span.detail = tra_pool_add(&trace->texts, text);

    int64_t id = tra_db_int(cells[CALL_ID]);
    bool is_launch =
        tra_rocpd_wants(self, TRA_WANT_LINKS) && tra_rocpd_find(self, RPD_OPS_OF_CALL, id);
    tra_rocpd_push_span(self, &span, is_launch ? id : 0);
}

static const rocpd_table calls = {
    {"rocpd_api", TRA_DB_COLUMNS(TRA_DB_NEEDS("start"), TRA_DB_NEEDS("end"), {"pid"}, {"tid"},
                                 TRA_DB_NEEDS("apiName_id"), {"args_id"}, {"domain_id"}, {"id"})},
    read_call};

const rocpd_content tra_rpd_calls = {.label = "host threads",
                                     .kinds = TRA_KIND_BIT(TRA_KIND_REGION) |
                                              TRA_KIND_BIT(TRA_KIND_MARKER),
                                     .tables = {&calls}};
