#include "formats/rocpd/rpd.h"

#include <inttypes.h>

static const tra_db_column string_columns[] = {
    TRA_DB_NEEDS("id"), {"string", TRA_DB_TEXT, TRA_DB_REQUIRED}, {0}};

static const tra_db_argument launch_arguments[] = {{"gridX", "grid_x"},
                                                   {"gridY", "grid_y"},
                                                   {"gridZ", "grid_z"},
                                                   {"workgroupX", "workgroup_x"},
                                                   {"workgroupY", "workgroup_y"},
                                                   {"workgroupZ", "workgroup_z"},
                                                   {"groupSegmentSize", "group_segment_size"},
                                                   {"privateSegmentSize", "private_segment_size"},
                                                   {"stream", "stream"},
                                                   {0}};

static const tra_db_argument copy_arguments[] = {
    {"stream", "stream"}, {"sync", "sync"}, {"pinned", "pinned"}, {0}};

static const tra_db_query indexes[ROCPD_MOST_INDEXES] = {
    [ROCPD_STRINGS] = {"rocpd_string", string_columns},
    [ROCPD_METADATA] = {"rocpd_metadata",
                        TRA_DB_COLUMNS({"id"}, {"tag", TRA_DB_TEXT}, {"value", TRA_DB_TEXT})},
    [RPD_LONG_STRINGS] = {"rocpd_ustring", string_columns},
    [RPD_CALL_OF_OP] = {"rocpd_api_ops",
                        TRA_DB_COLUMNS(TRA_DB_NEEDS("op_id"), TRA_DB_NEEDS("api_id"))},
    [RPD_OPS_OF_CALL] = {"rocpd_api_ops", TRA_DB_COLUMNS({"api_id"})},
    [RPD_LAUNCHES] = {"rocpd_kernelapi",
                      TRA_DB_COLUMNS({"api_ptr_id", TRA_DB_INT, TRA_DB_REQUIRED, "api_id"},
                                     {"kernelName_id"}),
                      launch_arguments},
    [RPD_COPIES] = {"rocpd_copyapi",
                    TRA_DB_COLUMNS({"api_ptr_id", TRA_DB_INT, TRA_DB_REQUIRED, "api_id"}, {"size"},
                                   {"width"}, {"height"}, {"kind"}),
                    copy_arguments},
    [RPD_COUNTERS] = {"rocpd_counter",
                      TRA_DB_COLUMNS(TRA_DB_NEEDS("op_id"), TRA_DB_NEEDS("name_id"),
                                     {"value", TRA_DB_REAL, TRA_DB_REQUIRED})},
};

uint32_t tra_rpd_node(rocpd_decoder *decoder, const char *stride_tag, int64_t id)
{
    int64_t stride = tra_rocpd_setting(decoder, stride_tag);
    return stride > 0 && id >= stride ? tra_rocpd_format_name(decoder, "node %" PRId64, id / stride)
                                      : 0;
}

const rocpd_family tra_rpd_family = {
    .name = "RPD",
    .expected_tables =
        (const char *const[]){"rocpd_op", "rocpd_api", "rocpd_api_ops", "rocpd_string", NULL},
    .optional_tables = (const char *const[]){"rocpd_monitor", "rocpd_kernelapi", "rocpd_copyapi",
                                             "rocpd_ustring", "rocpd_counter", NULL},
    .contents =
        (const rocpd_content *const[]){&tra_rpd_calls, &tra_rpd_ops, &tra_rpd_monitor, NULL},
    .indexes = indexes,
};
