/* The timelines of release 1.0 state no kinds or GPUs. They are told again from what the
 * first producer wrote and 1.0 passed on: categories, and the names of processes and tracks. */
#include "base/number.h"
#include "base/text.h"
#include "formats/chrome/chrome.h"
#include "formats/gpu_words.h"
#include "formats/perfetto/decoder.h"

/* A timeline of several files adds the file to each name. Whether their GPUs of one number are the
 * same is lost, so they stay unnumbered, and apart. */
static int64_t gpu_in(tra_text process)
{
    int64_t gpu;
    return tra_text_take_prefix(&process, TRA_TEXT("GPU ")) && tra_parse_int(process, &gpu)
               ? gpu
               : TRA_NULL_INT;
}

static enum tra_kind kind_of(tra_text process, tra_text track, tra_text category)
{
    if (!category.size)
        return TRA_KIND_REGION;
    if (tra_text_starts_with(process, TRA_TEXT("ninja")) &&
        tra_text_starts_with(track, TRA_TEXT("lane ")))
        return TRA_KIND_COMMAND;
    if (tra_text_equals(category, TRA_TEXT(TRA_GPU_MARKER_CATEGORY)))
        return TRA_KIND_MARKER;
    return tra_text_starts_with(track, TRA_TEXT("GPU ")) ? tra_gpu_op_kind(category)
                                                         : tra_chrome_category_kind(category);
}

/* "sclk (GPU 2)", or "sclk (device 4)" where the number need not be the kernels'. */
void tra_perfetto_restore_series(perfetto_decoder *self, tra_series *series)
{
    tra_text name = tra_trace_name(self->trace, series->name);
    const char *bracket = name.size ? memrchr(name.data, '(', name.size) : NULL;
    if (!bracket)
        return;
    tra_text metric = {name.data, (size_t)(bracket - name.data)};
    tra_text number = tra_text_after(name, metric.size);
    bool is_unmapped = tra_text_take_prefix(&number, TRA_TEXT("(device "));
    int64_t device;
    if (!(is_unmapped || tra_text_take_prefix(&number, TRA_TEXT("(GPU "))) ||
        !tra_text_take_suffix(&number, TRA_TEXT(")")) || !tra_parse_int(number, &device))
        return;
    series->name = tra_trace_intern(self->trace, tra_text_trim(metric));
    series->device = device;
    series->is_unmapped = is_unmapped;
}

void tra_perfetto_restore_kind(perfetto_decoder *self, const perfetto_event *event, tra_span *span)
{
    const tra_trace *trace = self->trace;
    perfetto_descriptor *own = &self->descriptors.items[event->descriptor];
    if (own->latest_category != span->category) {
        uint32_t index = tra_perfetto_process_of(self, event->descriptor);
        if (index == TRA_NONE)
            return;
        tra_text process = tra_trace_name(trace, trace->processes.items[index].name);
        own->latest_category = span->category;
        own->latest_kind = kind_of(process, tra_trace_name(trace, own->name),
                                   tra_trace_name(trace, span->category));
        own->is_overlay |= span->role == TRA_SPAN_REPEAT;
        own->is_queue |= (TRA_KIND_BIT(own->latest_kind) & TRA_GPU_KINDS) != 0;
        if (own->is_overlay || own->is_queue)
            own->device = gpu_in(process);
    }
    span->kind = span->category ? own->latest_kind : TRA_KIND_REGION;
}
