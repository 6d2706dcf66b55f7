#include "formats/otf2/places.h"

#include "base/glob.h"
#include "base/number.h"

#include <inttypes.h>

enum {
    /* Real system trees have a handful of levels; a damaged one may have a cycle. */
    MOST_LEVELS = 32,
    LONGEST_DEVICE_NUMBER = 9,
};

static int64_t leading_number(const char *text)
{
    tra_text digits = {text, strspn(text, "0123456789")};
    int64_t number;
    return digits.size <= LONGEST_DEVICE_NUMBER && tra_parse_int(digits, &number) ? number
                                                                                  : TRA_NULL_INT;
}

/* As in rocprofv3's "Compute on GPU 3", "GPU Agent-3" and "GPU GPU-3", and Score-P's "HIP[3:0]". */
static int64_t device_in_name(tra_text name)
{
    static const char *const prefixes[] = {"GPU ", "GPU Agent-", "GPU-", "GPU", "HIP[", "CUDA["};
    for (size_t i = 0; name.data && i < TRA_COUNT(prefixes); i++) {
        const char *found = strstr(name.data, prefixes[i]);
        int64_t number = found ? leading_number(found + strlen(prefixes[i])) : TRA_NULL_INT;
        if (number != TRA_NULL_INT)
            return number;
    }
    return TRA_NULL_INT;
}

/* Score-P puts a group under a node such as "3", of the class "ROCm Device". */
static bool is_device_node(const tra_otf2_archive *archive, const tra_otf2_node *node)
{
    return node &&
           tra_text_ends_with(tra_otf2_string(archive, node->class_name), TRA_TEXT(" Device"));
}

static int64_t named_device(const tra_otf2_archive *archive, const tra_otf2_location *location,
                            const tra_otf2_group *group)
{
    const tra_otf2_node *node = group ? TRA_OTF2_FIND(archive->nodes, group->node) : NULL;
    const char *node_name = node ? tra_otf2_string(archive, node->name).data : NULL;
    int64_t device =
        node_name && is_device_node(archive, node) ? leading_number(node_name) : TRA_NULL_INT;
    if (device == TRA_NULL_INT)
        device = device_in_name(tra_otf2_string(archive, location->name));
    if (device == TRA_NULL_INT && group)
        device = device_in_name(tra_otf2_string(archive, group->name));
    return device;
}

/* rocprofv3 declares the CPU and memory operations accelerators too, and files a copy under its
 * destination. */
static bool is_on_gpu(const tra_otf2_archive *archive, const tra_otf2_location *location)
{
    const char *name = tra_otf2_string(archive, location->name).data;
    if (!location->is_accelerator || !name || strstr(name, "GPU"))
        return location->is_accelerator;
    return !strstr(name, " CPU") && !(archive->is_from_rocprof && strstr(name, ", Memory "));
}

void tra_otf2_number_devices(tra_otf2_archive *archive)
{
    int64_t next = 0, ungrouped = TRA_NULL_INT;
    for (size_t i = 0; i < archive->locations.count; i++) {
        tra_otf2_location *location = &archive->locations.items[i];
        if (!is_on_gpu(archive, location))
            continue;
        tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, location->group);
        location->device = named_device(archive, location, group);
        if (group && group->device == TRA_NULL_INT)
            group->device = location->device;
        next = tra_max(next, location->device + 1);
    }
    for (size_t i = 0; i < archive->locations.count; i++) {
        tra_otf2_location *location = &archive->locations.items[i];
        if (location->device != TRA_NULL_INT || !is_on_gpu(archive, location))
            continue;
        tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, location->group);
        int64_t *device = group ? &group->device : &ungrouped;
        if (*device == TRA_NULL_INT)
            *device = next++;
        location->device = *device;
    }
}

void tra_otf2_rank_groups(tra_otf2_archive *archive)
{
    for (size_t i = 0; i < archive->locations.count; i++) {
        const tra_otf2_location *location = &archive->locations.items[i];
        tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, location->group);
        uint32_t rank = tra_map_get(&archive->ranks, location->id);
        if (group && rank != TRA_NONE && group->rank == TRA_NULL_INT)
            group->rank = rank;
    }
}

/* A thread has the rank of its group, and a GPU that of the group that created its own. */
static int64_t rank_of(const tra_otf2_archive *archive, const tra_otf2_location *location)
{
    uint32_t listed = tra_map_get(&archive->ranks, location->id);
    if (listed != TRA_NONE)
        return listed;
    const tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, location->group);
    const tra_otf2_group *creator = group ? TRA_OTF2_FIND(archive->groups, group->creator) : NULL;
    return creator ? creator->rank : group ? group->rank : TRA_NULL_INT;
}

/* The machine above the group's node, which may be a GPU, a socket or a core. */
static const tra_otf2_node *host_node(const tra_otf2_archive *archive, const tra_otf2_group *group)
{
    const tra_otf2_group *creator = TRA_OTF2_FIND(archive->groups, group->creator);
    OTF2_SystemTreeNodeRef id = creator ? creator->node : group->node;
    const tra_otf2_node *own = TRA_OTF2_FIND(archive->nodes, id), *node = own;
    for (size_t level = 0; node && level < MOST_LEVELS; level++) {
        if (tra_map_get(&archive->hosts, id) != TRA_NONE)
            return node;
        id = node->parent;
        node = TRA_OTF2_FIND(archive->nodes, id);
    }
    return is_device_node(archive, own) ? TRA_OTF2_FIND(archive->nodes, own->parent) : own;
}

static tra_text host_name(const tra_otf2_archive *archive, const tra_otf2_location *location)
{
    const tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, location->group);
    const tra_otf2_node *node = group ? host_node(archive, group) : NULL;
    if (!node)
        return TRA_NO_TEXT;
    /* AMD's tools name a process's node after its command, and give the host as the node's class.
     * Each agent may have a node below that one. */
    const tra_otf2_node *above = TRA_OTF2_FIND(archive->nodes, node->parent);
    tra_text class_name = tra_otf2_name(archive, (above ? above : node)->class_name);
    if (archive->is_from_rocprof && class_name.data)
        return class_name;
    return tra_otf2_name(archive, node->name);
}

void tra_otf2_print_location(tra_buffer *out, const tra_otf2_archive *archive,
                             const tra_otf2_location *location)
{
    tra_text name = tra_otf2_name(archive, location->name);
    if (name.data)
        tra_buffer_add_text(out, name);
    else
        tra_buffer_format(out, "location %" PRIu64, location->id);
}

tra_text tra_otf2_process_name(const tra_otf2_archive *archive, const tra_otf2_location *location)
{
    const tra_otf2_group *group = TRA_OTF2_FIND(archive->groups, location->group);
    return group ? tra_otf2_name(archive, group->name) : TRA_NO_TEXT;
}

tra_track tra_otf2_track(const tra_otf2_archive *archive, const tra_otf2_location *location,
                         const tra_options *options, tra_trace *trace)
{
    tra_buffer buffer = {0};
    tra_otf2_print_location(&buffer, archive, location);
    tra_text name = tra_buffer_text(&buffer);
    bool is_queue = (location->is_accelerator || tra_glob_any(&options->queue_tracks, name)) &&
                    !tra_glob_any(&options->stack_tracks, name);
    tra_track track = tra_track_blank();
    track.type = is_queue ? TRA_TRACK_QUEUE : TRA_TRACK_STACK;
    track.name = tra_trace_intern(trace, name);
    tra_process process = tra_process_blank();
    process.name = tra_trace_intern(trace, tra_otf2_process_name(archive, location));
    process.host = tra_trace_intern(trace, host_name(archive, location));
    process.rank = rank_of(archive, location);
    if (location->group != OTF2_UNDEFINED_LOCATION_GROUP)
        process.pid = location->group;
    track.process = tra_trace_find_process(trace, process);
    track.tid = (int64_t)location->id;
    track.device = location->device;
    trace->failed |= buffer.failed;
    tra_buffer_free(&buffer);
    return track;
}
