/* Which metrics to correlate, and how to read each. */
#include "analyze/correlate/plots.h"

#include "base/text.h"

enum {
    MOST_NAMES_LISTED = 20
};

static const char *const mode_names[] = {[TRA_METRIC_GAUGE] = "gauge",
                                         [TRA_METRIC_COUNTER] = "counter",
                                         [TRA_METRIC_CUMULATIVE] = "cumulative"};

const char *tra_metric_mode_name(enum tra_metric_mode mode)
{
    return mode_names[mode];
}

static bool mentions(tra_text name, const char *word)
{
    return tra_text_contains_any_case(name, tra_text_of(word));
}

uint32_t tra_correlation_find_metric(tra_correlation *self, tra_text name)
{
    if (!TRA_RESERVE(&self->metrics, self->metrics.count + 1))
        return TRA_NONE;
    uint32_t id = tra_pool_add(&self->metric_names, name);
    if (id > self->metrics.count) {
        bool is_clock =
            (mentions(name, "clk") || mentions(name, "clock") || mentions(name, "freq")) &&
            !mentions(name, "stretch");
        self->metrics.items[self->metrics.count++] = (tra_metric){
            .is_chosen = !self->has_choice,
            .is_clock = is_clock,
            .tells_activity = is_clock || mentions(name, "util") || mentions(name, "busy")};
    }
    return id - 1;
}

/* NULL when out of memory. */
static tra_metric *choose(tra_correlation *self, tra_text name)
{
    self->has_choice = true;
    uint32_t index = tra_correlation_find_metric(self, name);
    if (index == TRA_NONE)
        return NULL;
    self->metrics.items[index].is_chosen = true;
    return &self->metrics.items[index];
}

static tra_error *choose_role(tra_correlation *self, tra_text name, enum tra_role role)
{
    tra_metric *metric = choose(self, name);
    if (!metric)
        return tra_error_memory();
    enum tra_metric_mode mode = role == TRA_ROLE_COUNTER ? TRA_METRIC_COUNTER : TRA_METRIC_GAUGE;
    if (metric->has_mode && metric->mode != mode)
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(self->job->options.plots),
                             "'%s' cannot be both the counter and a gauge",
                             tra_correlation_metric_name(self, metric - self->metrics.items));
    metric->roles |= 1U << role;
    metric->mode = mode;
    metric->has_mode = true;
    metric->is_clock = role == TRA_ROLE_FREQUENCY;
    metric->tells_activity |= metric->is_clock;
    return NULL;
}

static tra_error *choose_plots(tra_correlation *self, const char *path)
{
    tra_buffer names[TRA_ROLE_COUNT] = {0};
    tra_error *error = tra_plots_read(path, &self->job->diagnostics, names);
    for (enum tra_role role = 0; role < TRA_ROLE_COUNT; role++) {
        if (!error && names[role].size)
            error = choose_role(self, tra_buffer_text(&names[role]), role);
        tra_buffer_free(&names[role]);
    }
    return error;
}

/* Names may hold colons, so only a mode's name after the last one is taken off. */
static tra_error *choose_named(tra_correlation *self, tra_text name)
{
    const char *colon = strrchr(name.data, ':');
    size_t mode = colon ? 0 : TRA_COUNT(mode_names);
    while (mode < TRA_COUNT(mode_names) && strcmp(colon + 1, mode_names[mode]) != 0)
        mode++;
    bool has_mode = mode < TRA_COUNT(mode_names);
    tra_metric *metric =
        choose(self, has_mode ? (tra_text){name.data, (size_t)(colon - name.data)} : name);
    if (!metric)
        return tra_error_memory();
    if (has_mode) {
        metric->mode = (enum tra_metric_mode)mode;
        metric->has_mode = true;
    }
    return NULL;
}

tra_error *tra_correlation_choose_metrics(tra_correlation *self)
{
    const tra_options *options = &self->job->options;
    if (options->plots)
        TRA_TRY(choose_plots(self, options->plots));
    for (uint32_t id = 1; id <= tra_pool_count(&options->metrics); id++)
        TRA_TRY(choose_named(self, tra_pool_text(&options->metrics, id)));
    return NULL;
}

/* Gives how many there are. */
static size_t list_names(const tra_correlation *self, bool are_sampled, tra_buffer *list)
{
    size_t count = 0;
    for (size_t i = 0; i < self->metrics.count; i++) {
        if ((self->metrics.items[i].series.count > 0) != are_sampled)
            continue;
        if (++count <= MOST_NAMES_LISTED)
            tra_buffer_format_item(list, count - 1, "'%s'", tra_correlation_metric_name(self, i));
    }
    if (count > MOST_NAMES_LISTED)
        tra_buffer_format(list, " and %zu more", count - MOST_NAMES_LISTED);
    return count;
}

tra_error *tra_correlation_check_metrics(tra_correlation *self)
{
    tra_place place = tra_in_file(tra_job_name(self->job));
    if (self->series.count == 0)
        return tra_error_new(TRA_ERROR_NO_DATA, place,
                             "there are no samples to correlate; trace with GPU monitoring on");
    bool has_any = false;
    for (size_t i = 0; i < self->metrics.count; i++)
        has_any |= self->metrics.items[i].is_chosen && self->metrics.items[i].series.count;
    tra_buffer message = {0};
    tra_buffer_add_string(&message, "there are no samples of ");
    size_t missing = list_names(self, false, &message);
    tra_buffer_add_string(&message, "; the sampled metrics are ");
    list_names(self, true, &message);
    const char *text = tra_buffer_string(&message);
    tra_error *error = message.failed ? tra_error_memory()
                       : has_any      ? NULL
                                      : tra_error_new(TRA_ERROR_NO_DATA, place, "%s", text);
    if (!error && missing)
        tra_warn(&self->job->diagnostics, TRA_DIAGNOSTIC_MISSING_METRIC, place, "%s", text);
    tra_buffer_free(&message);
    return error;
}
