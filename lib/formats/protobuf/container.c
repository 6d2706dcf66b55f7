#include "formats/protobuf/container.h"

#include "base/text.h"
#include "formats/protobuf/records.h"

tra_text tra_protobuf_first_record(tra_text head, bool *is_whole)
{
    uint64_t size;
    size_t header = tra_record_header(head, &size);
    if (!header)
        return TRA_NO_TEXT;
    tra_text rest = tra_text_after(head, header);
    if (is_whole)
        *is_whole = size <= rest.size;
    return (tra_text){rest.data, size < rest.size ? size : rest.size};
}

static bool recognize(tra_text head)
{
    tra_text first = tra_protobuf_first_record(head, NULL);
    /* Text can start so too, but has no bytes as low as protobuf's small numbers. */
    bool is_binary = false;
    for (size_t i = 1; first.data && i < head.size; i++)
        is_binary |= (unsigned char)head.data[i] < '\t';
    if (!is_binary)
        return false;
    tra_text rest = tra_text_after(head, (size_t)(first.data - head.data) + first.size);
    tra_proto_reader fields = tra_proto_read(first);
    while (tra_proto_next(&fields))
        continue;
    return rest.size == 0 || rest.data[0] == TRA_RECORD_KEY || (first.size && !fields.is_malformed);
}

static tra_error *refuse(const tra_file *file)
{
    return tra_error_new(
        TRA_ERROR_FORMAT, tra_in_file(file->name),
        "this looks like protobuf, but is not a trace of Perfetto's, the only kind "
        "that is read; have its producer write Perfetto or Chrome JSON");
}

const tra_container tra_protobuf_container = {.recognize = recognize, .refuse = refuse};

/* A plane starts with its id, which may be left out, and a name such as "/host:CPU". */
static bool recognize_xspace(tra_text head)
{
    tra_proto_reader plane = tra_proto_read(tra_protobuf_first_record(head, NULL));
    if (tra_proto_next(&plane) && plane.key == TRA_PROTO_INT(1))
        tra_proto_next(&plane);
    if (plane.is_malformed || plane.key != TRA_PROTO_BYTES(2))
        return false;
    tra_text name = tra_proto_bytes(&plane);
    return tra_text_starts_with(name, TRA_TEXT("/host:")) ||
           tra_text_starts_with(name, TRA_TEXT("/device:")) ||
           tra_text_starts_with(name, TRA_TEXT("#Chip")) ||
           tra_text_equals(name, TRA_TEXT("Task Environment"));
}

const tra_format tra_xspace_format = {
    .container = &tra_protobuf_container,
    .recognize = recognize_xspace,
    .refusal = "this is an XSpace profile of JAX or TensorFlow, not a Perfetto trace; give the "
               ".trace.json.gz beside it, or profile with create_perfetto_trace=True and give "
               "perfetto_trace.json.gz"};
