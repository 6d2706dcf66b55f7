/* The digest's first paragraph: the largest loss or, without one, the costliest work. */
#include "analyze/gpu/digest.h"

#include <inttypes.h>

static void weigh_losses(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const tra_gpu_usage *use = &found->use;
    tra_int128 *lost = self->lost_ns;
    lost[HOST] = found->late_ns + found->launching_ns;
    lost[OTHER_IDLE] = found->queued_ns + found->unexplained_ns;
    lost[COMMUNICATION] = tra_gpu_exposed_ns(use);
    lost[COPIES] = use->busy_ns[TRA_BUSY] - use->busy_ns[TRA_BUSY_COMPUTE_OR_COMMUNICATION];
    /* A wait that is hidden behind compute costs nothing. */
    if (has_straggler(&found->waits))
        lost[STRAGGLER] = found->waits.caused.most < lost[COMMUNICATION] ? found->waits.caused.most
                                                                         : lost[COMMUNICATION];
    loss largest = HOST;
    for (loss each = HOST; each < NO_LOSS; each++)
        largest = lost[each] > lost[largest] ? each : largest;
    /* A straggler also shows as the others' communication, and maybe as its own idle time. */
    if (reaches(lost[STRAGGLER], lost[largest], 50))
        largest = STRAGGLER;
    self->lead =
        reaches(lost[largest], use->span_ns, largest == STRAGGLER ? NOTABLE_LOSS : LARGE_LOSS)
            ? largest
            : NO_LOSS;
}

void tra_gpu_tell_straggler(digest *self)
{
    const tra_gpu_waits *waits = &self->findings->waits;
    tra_begin_sentence(&self->prose);
    tra_say_format(&self->prose, "Rank %" PRId64 " is a straggler: it came last to %" PRId64 " of ",
                   waits->straggler, waits->times_last);
    tra_say_count(&self->prose, "", waits->times_present, "collective", "collectives");
    tra_say_time(&self->prose, ", and the others waited ", waits->caused.most);
    tra_say_share(&self->prose, " for it, ", waits->caused.most, self->findings->use.span_ns);
    tra_say(&self->prose, " of all the GPUs' time.");
    if (reaches(waits->alone_ns, waits->caused.most, 50))
        return;
    tra_say_time(&self->prose, " Other ranks were late too: mending this one alone would save ",
                 waits->alone_ns);
    tra_say(&self->prose, " of that.");
}

/* Names what the host was doing, if one thing stands out. */
static void tell_host_activity(digest *self)
{
    tra_table *idle = tra_gpu_first_rows(self, "idle", 1);
    tra_text marker = text_at(idle, 0, "host_marker"), call = text_at(idle, 0, "host_call");
    if ((marker.size || call.size) &&
        reaches(time_at(idle, 0, "idle_ns"), self->lost_ns[HOST], 33)) {
        tra_say_share(&self->prose, ", ", time_at(idle, 0, "idle_ns"), self->lost_ns[HOST]);
        tra_say_name(&self->prose, " of that in ", call.size ? call : marker);
    }
    tra_table_free(idle);
}

static void tell_largest_work(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    bool by_operator = do_operators_explain(found);
    const char *key = by_operator ? "operator" : "kernel";
    tra_table *costliest = tra_gpu_first_rows(self, by_operator ? "operators" : "kernels", 3);
    size_t row = 0;
    while (row < 2 && !text_at(costliest, row, key).size) /* two rows may have no operator */
        row++;
    tra_say_share(&self->prose,
                  "The run is bound by its kernels: ", found->use.busy_ns[TRA_BUSY_COMPUTE],
                  found->use.span_ns);
    tra_say(&self->prose, " of the time went to compute");
    tra_text name = text_at(costliest, row, key);
    if (name.size) {
        tra_buffer scratch = {0};
        tra_say_format(&self->prose, ", and the costliest %s is ",
                       by_operator && !found->has_operators ? "innermost marker" : key);
        tra_say_name(&self->prose, "", by_operator ? name : tra_short_name(&scratch, name));
        tra_say_share(&self->prose, ", with ", time_at(costliest, row, "gpu_ns"), found->work_ns);
        tra_say(&self->prose, " of the work");
        self->prose.text.failed |= scratch.failed;
        tra_buffer_free(&scratch);
    }
    tra_say(&self->prose, ".");
    tra_table_free(costliest);
}

/* Such as a start-up, which says little of the rest of the run. */
static void tell_dominant_gap(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    if (found->gaps < 2 || !reaches(found->longest_gap_ns, tra_gpu_idle_ns(&found->use), 67))
        return;
    tra_say_time(&self->prose, " One gap of ", found->longest_gap_ns);
    tra_say_share(&self->prose, " is ", found->longest_gap_ns, tra_gpu_idle_ns(&found->use));
    tra_say(&self->prose, " of the idle time.");
}

static void tell_largest_loss(digest *self)
{
    const tra_gpu_findings *found = self->findings;
    const char *const words[][2] = {
        [HOST] = {"The run is host-bound: ", " went to waiting for the host to launch work"},
        [COMMUNICATION] = {"The largest loss is exposed communication: ",
                           " went to communicating with no compute running"},
        [COPIES] = {"The largest loss is copying: ",
                    " went to copies and fills with nothing else running"},
        [OTHER_IDLE] =
            {"The largest loss is idle time: ",
             found->queued_ns > found->unexplained_ns
                 ? " passed between work that was already queued"
                 : " passed with nothing running, for a cause that the trace does not record"},
    };
    if (self->lead == STRAGGLER) {
        tra_gpu_tell_straggler(self);
    } else if (self->lead == NO_LOSS) {
        tell_largest_work(self);
    } else {
        tra_say_share(&self->prose, words[self->lead][0], self->lost_ns[self->lead],
                      found->use.span_ns);
        tra_say(&self->prose,
                found->device_rows.count == 1 ? " of the GPU's time" : " of the GPUs' time");
        tra_say(&self->prose, words[self->lead][1]);
        if (self->lead == HOST)
            tell_host_activity(self);
        tra_say(&self->prose, ".");
        if (self->lead == HOST || self->lead == OTHER_IDLE)
            tell_dominant_gap(self);
    }
}

void tra_gpu_tell_lead(digest *self)
{
    weigh_losses(self);
    tell_largest_loss(self);
    tra_end_paragraph(&self->prose, "");
}
