/* Writes one rank's trace of an imaginary PyTorch run, for trying the tools without a GPU.
 *
 * Four ranks train for eight steps, of which the first warms up. One product has a shape that suits
 * the GPU badly, and rank 2 is slow to load its batches, so the others wait for it in the
 * all-reduce.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    RANKS = 4,
    SLOW_RANK = 2,
    STEPS = 8,
    LAYERS = 4,
    PID = 4000, /* also the main thread; the next is autograd's */
    ALL_REDUCE_US = 900,
};

/* Times are in microseconds. */
static int host, gpu, launches, rank;

static void span(const char *category, const char *name, int tid, int start, int end,
                 const char *arguments)
{
    printf("{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": "
           "%d, \"dur\": %d, \"args\": {%s}},\n",
           category, name, tid < PID ? rank : PID, tid, start, end - start, arguments);
}

static void run(int tid, const char *operator, const char * arguments, const char *kernel,
                int length)
{
    char link[32];
    snprintf(link, sizeof link, "\"correlation\": %d", ++launches);
    span("cpu_op", operator, tid, host, host + 20, arguments);
    span("cuda_runtime", "hipLaunchKernel", tid, host + 10, host + 15, link);
    gpu = gpu > host + 18 ? gpu + 2 : host + 20;
    span("kernel", kernel, 7, gpu, gpu + length, link);
    gpu += length;
    host += 25;
}

static void run_layers(int tid, int times)
{
    for (int i = 0; i < LAYERS * times; i++) {
        run(tid, "aten::mm", "\"Input Dims\": [[4096, 1024], [1024, 4096]]",
            "Cijk_Ailk_Bljk_BBS_MT256x256x64", 180);
        run(tid, "aten::gelu", "\"Input Dims\": [[4096, 4096]]",
            "void at::native::vectorized_elementwise_kernel<4, at::native::GeluFunctor>(int)", 60);
        run(tid, "aten::mm", "\"Input Dims\": [[4096, 4096], [4096, 1023]]",
            "Cijk_Ailk_Bljk_BBS_MT64x32x32", 520);
    }
}

static void run_step(int step)
{
    int start = host, delay = 2500 + 40 * (step % 3);
    host += (step ? 300 : 9000) + (rank == SLOW_RANK ? delay : 0);
    span("user_annotation", "load_batch", PID, start, host, "");
    int forward = host;
    run_layers(PID, 1);
    span("user_annotation", "forward", PID, forward, host, "");
    int backward = host;
    run_layers(PID + 1, 2);
    run(PID + 1, "record_param_comms",
        "\"Collective name\": \"allreduce\", \"Process Group Name\": \"0\", \"Group size\": 4, "
        "\"dtype\": \"BFloat16\", \"In msg nelems\": 33554432",
        "ncclDevKernel_Generic", ALL_REDUCE_US + (rank == SLOW_RANK ? 0 : delay));
    span("cpu_op", "autograd::engine::evaluate_function: MmBackward0", PID + 1, backward, host, "");
    span("user_annotation", "backward", PID, backward, host, "");
    run(PID, "aten::_foreach_add_", "", "void at::native::multi_tensor_apply_kernel<Add>(int)",
        150);
    span("cuda_runtime", "hipStreamSynchronize", PID, host, gpu + 5, "");
    host = gpu + 10;
    char name[32];
    snprintf(name, sizeof name, "ProfilerStep#%d", step + 1);
    span("user_annotation", name, PID, start, host, "");
}

int main(int argc, char **argv)
{
    rank = argc == 2 ? (int)strtol(argv[1], NULL, 10) : -1;
    if (rank < 0 || rank >= RANKS) {
        fputs("usage: make-sample-pytorch RANK > FILE, for a rank from 0 to 3\n", stderr);
        return 2;
    }
    printf("{\"distributedInfo\": {\"rank\": %d, \"world_size\": %d}, \"traceEvents\": [\n", rank,
           RANKS);
    host = 1000;
    for (int step = 0; step < STEPS; step++)
        run_step(step);
    printf("{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"args\": {\"name\": "
           "\"python\"}}\n]}\n",
           PID);
    return fflush(stdout) != 0;
}
