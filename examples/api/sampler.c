/* Turns what a simulator knows, the stacks that are active in each cycle, into a timeline.
 *
 * Usage: api-sampler OUT.html (or .pftrace, .json, .folded)
 */
#include <traceanalysis/traceanalysis.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    CLOCK_PERIOD_NS = 4,
    CYCLES = 48
};

/* A core fetches in three cycles of every four, while its multiplier works through two stages. */
static tra_error *sample_cycle(tra_sampler *sampler, int64_t cycle)
{
    const char *fetch[] = {"core", cycle % 4 == 3 ? "stall" : "fetch"};
    tra_error *error = tra_sampler_add_stack(sampler, cycle, fetch, NULL, NULL, 2);
    if (error || cycle % 12 >= 8)
        return error;
    const char *multiply[] = {"core", "multiplier", cycle % 12 < 5 ? "partial products" : "sum"};
    const int32_t roles[] = {TRA_FRAME_OWNER, TRA_FRAME_OWNER, TRA_FRAME_MEMBER};
    return tra_sampler_add_stack(sampler, cycle, multiply, NULL, roles, 3);
}

static tra_error *simulate(tra_trace *trace)
{
    tra_sampler *sampler;
    tra_error *error = tra_sampler_new(trace, CLOCK_PERIOD_NS, &sampler);
    for (int64_t cycle = 0; !error && cycle < CYCLES; cycle++)
        error = sample_cycle(sampler, cycle);
    if (!error)
        error = tra_sampler_finish(sampler);
    tra_sampler_free(sampler);
    return error;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s OUT.html\n", argv[0]);
        return 2;
    }
    tra_trace *trace;
    tra_input *input = NULL;
    tra_error *error = tra_trace_new("simulation", &trace);
    if (!error)
        error = simulate(trace);
    if (!error)
        error = tra_input_new(&input);
    if (!error)
        error = tra_input_add_trace(input, trace);
    if (!error)
        error = tra_input_write_timeline(input, NULL, argv[1]);
    if (error)
        fprintf(stderr, "%s\n", tra_error_message(error));
    else
        printf("%" PRId64 " spans in %d cycles\n", tra_trace_span_count(trace), CYCLES);
    int status = error ? 1 : 0;
    tra_error_free(error);
    tra_input_free(input);
    tra_trace_free(trace);
    return status;
}
