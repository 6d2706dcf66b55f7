#include "link/join.h"

#include "base/paths.h"
#include "base/text.h"
#include "formats/format.h"
#include "model/commands.h"

enum {
    /* Endings of a path are tried only up to the longest that a file can have. */
    LONGEST_PATH = 4096
};

enum rank {
    NO_CLAIM,
    ANY_SOURCE,
    DEVICE_SOURCE
};

void tra_join_set_log(tra_join *join, tra_text log_path)
{
    tra_text base = tra_path_base(tra_path_normalize(&join->folder, log_path));
    join->has_folder = tra_text_equals(base, TRA_TEXT(TRA_BUILD_LOG_NAME));
    join->folder.size -= base.size;
}

/* The key's index in the three lists; 0 when out of memory. */
static uint32_t add_key(tra_join *join, tra_text text)
{
    uint32_t key = tra_pool_add(&join->keys, text);
    size_t count = (size_t)key + 1;
    if (key && TRA_EXTEND(&join->outputs, count) && TRA_EXTEND(&join->objects, count) &&
        TRA_EXTEND(&join->sources, count))
        return key;
    join->failed = true;
    return 0;
}

void tra_join_add_object(tra_join *join, tra_text path, uint32_t value)
{
    path = tra_text_without_suffix(tra_path_normalize(&join->scratch, path), TRA_TEXT(".gz"));
    tra_text stem = tra_path_stem(path);
    uint32_t object = add_key(join, stem), source = add_key(join, tra_path_stem(stem));
    if (!object || !source)
        return;
    /* With both k.cpp.o and k.hip.o, a device trace of k comes from the second. */
    bool is_device =
        tra_text_ends_with(stem, TRA_TEXT(".hip")) || tra_text_ends_with(stem, TRA_TEXT(".cu"));
    tra_join_entry entry = {value, is_device ? DEVICE_SOURCE : ANY_SOURCE};
    join->objects.items[object] = entry;
    if (entry.rank >= join->sources.items[source].rank)
        join->sources.items[source] = entry;
}

static void add_output(tra_join *join, tra_text path, uint32_t value)
{
    uint32_t key = add_key(join, tra_path_normalize(&join->scratch, path));
    if (key)
        join->outputs.items[key] = (tra_join_entry){value, ANY_SOURCE};
}

void tra_join_add_command(tra_join *join, const tra_trace *trace, const tra_span *command,
                          uint32_t value)
{
    bool compiles = tra_command_compiles(trace, command);
    tra_text rest = tra_trace_name(trace, command->name);
    tra_argument outputs;
    if (tra_arguments_find(tra_trace_text(trace, command->arguments), TRA_TEXT(TRA_COMMAND_OUTPUTS),
                           &outputs) &&
        outputs.type == TRA_TYPE_TEXT)
        rest = outputs.text;
    while (rest.size) {
        tra_text path = tra_text_take_until(&rest, '\n');
        if (compiles)
            tra_join_add_object(join, path, value);
        else
            add_output(join, path, value);
    }
}

tra_text tra_join_architecture(tra_text trace_path, tra_text *source)
{
    static const char *const targets[] = {"-hip-amdgcn-amd-amdhsa-", "-hip-spirv64-amd-amdhsa-",
                                          "-cuda-nvptx64-nvidia-cuda-", "-cuda-nvptx-nvidia-cuda-"};
    tra_text path = tra_text_without_suffix(tra_text_without_suffix(trace_path, TRA_TEXT(".gz")),
                                            TRA_TEXT(".json"));
    tra_text base = tra_path_base(path);
    for (size_t i = 0; base.size && i < TRA_COUNT(targets); i++) {
        size_t size = strlen(targets[i]);
        const char *found = memmem(base.data, base.size, targets[i], size);
        if (!found)
            continue;
        if (source)
            *source = (tra_text){path.data, (size_t)(found - path.data)};
        return (tra_text){found + size, (size_t)(base.data + base.size - found) - size};
    }
    return TRA_NO_TEXT;
}

/* Where the shortest ending that may match begins. */
static size_t shortest_ending(const tra_join *join, tra_text path)
{
    tra_text folder = tra_buffer_text(&join->folder);
    bool is_elsewhere = folder.size == 0 && (tra_text_starts_with(path, TRA_TEXT("/")) ||
                                             tra_text_starts_with(path, TRA_TEXT("../")));
    return join->has_folder && !is_elsewhere && tra_text_starts_with(path, folder) ? folder.size
                                                                                   : path.size;
}

uint32_t tra_join_find(tra_join *join, tra_text trace_path)
{
    if (join->failed)
        return TRA_NONE;
    tra_text path =
        tra_text_without_suffix(tra_path_normalize(&join->scratch, trace_path), TRA_TEXT(".gz"));
    if (!path.data)
        return TRA_NONE;
    tra_text stem = tra_path_stem(path);
    const tra_join_entry *entries = join->objects.items;
    if (tra_text_ends_with(path, TRA_TEXT(".time-trace")))
        entries = join->outputs.items;
    else if (tra_join_architecture(path, &stem).data)
        entries = join->sources.items;
    size_t last = shortest_ending(join, stem);
    for (size_t at = stem.size > LONGEST_PATH ? stem.size - LONGEST_PATH : 0;
         at <= last && at < stem.size; at++) {
        if (at && stem.data[at - 1] != '/')
            continue;
        uint32_t key = tra_pool_find(&join->keys, (tra_text){stem.data + at, stem.size - at});
        if (key && entries[key].rank != NO_CLAIM)
            return entries[key].value;
    }
    return TRA_NONE;
}

bool tra_join_failed(const tra_join *join)
{
    return join->failed || join->scratch.failed || join->folder.failed;
}

void tra_join_release(tra_join *join)
{
    tra_pool_free(&join->keys);
    free(join->outputs.items);
    free(join->objects.items);
    free(join->sources.items);
    tra_buffer_free(&join->folder);
    tra_buffer_free(&join->scratch);
    *join = (tra_join){0};
}
