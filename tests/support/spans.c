#include "spans.h"

#include <stdlib.h>

tra_trace *trace_of_spans(const char *description)
{
    tra_trace *trace;
    ASSERT_OK(tra_trace_new("built", &trace));
    keep_trace(trace);
    char *tracks = printed("%s", description);
    for (int number = 0; tracks; number++) {
        char *spans = strsep(&tracks, "|");
        spans += strspn(spans, " ");
        bool is_queue = strncmp(spans, "q:", 2) == 0;
        spans += is_queue ? 2 : 0;
        int32_t track;
        ASSERT_OK(tra_trace_add_track(trace, is_queue ? TRA_TRACK_QUEUE : TRA_TRACK_STACK,
                                      printed("t%d", number), printed("p%d", number), NULL,
                                      is_queue ? 0 : TRA_NULL_INT, &track));
        for (char *span; (span = strsep(&spans, " "));) {
            const char *name = strsep(&span, "[");
            if (!span)
                continue;
            int64_t start = strtoll(span, &span, 10), end = strtoll(span + 1, NULL, 10);
            ASSERT_OK(tra_trace_add_span(trace, track, is_queue ? TRA_KIND_KERNEL : TRA_KIND_REGION,
                                         name, NULL, NULL, start, end, 0, TRA_NULL_INT));
        }
    }
    return trace;
}
