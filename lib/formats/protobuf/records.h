/* Streaming a protobuf file that is a run of messages in field 1, past any damage between them. */
#ifndef TRA_FORMATS_PROTOBUF_RECORDS_H
#define TRA_FORMATS_PROTOBUF_RECORDS_H

#include "base/protobuf.h"
#include "formats/format.h"

enum {
    TRA_RECORD_KEY = TRA_PROTO_BYTES(1)
};

typedef struct tra_records {
    tra_decoding *decoding;
    tra_stream *stream;
    tra_buffer buffer;
    size_t next;     /* in `buffer` */
    int64_t dropped; /* the bytes of the stream before `buffer` */
    int64_t offset;  /* of the latest record, once decompressed */
    int64_t losses;  /* how often bytes had to be passed over */
    bool has_ended, is_searching;
} tra_records;

/* The size of the key and length that start a record; 0 if the bytes do not hold them. */
static inline size_t tra_record_header(tra_text bytes, uint64_t *size)
{
    if (bytes.size < 2 || bytes.data[0] != TRA_RECORD_KEY)
        return 0;
    const char *end = tra_varint_read(bytes.data + 1, bytes.data + bytes.size, size);
    return end ? (size_t)(end - bytes.data) : 0;
}

/* Close the records even if this fails. */
TRA_CHECKED tra_error *tra_records_open(tra_records *records, tra_decoding *decoding);

/* The slow path of tra_records_next(), and only for that. */
TRA_CHECKED tra_error *tra_records_fetch(tra_records *records, tra_text *record);

/* Gives a message that lives until the next call; absent text at the end. It is empty now and then
 * while damage is passed over, so that the caller can be cancelled. */
TRA_CHECKED static inline tra_error *tra_records_next(tra_records *records, tra_text *record)
{
    tra_text left = {records->buffer.data + records->next, records->buffer.size - records->next};
    uint64_t size = 0;
    size_t header = tra_record_header(left, &size);
    if (TRA_UNLIKELY(!header || size >= left.size - header ||
                     left.data[header + size] != TRA_RECORD_KEY || records->is_searching))
        return tra_records_fetch(records, record);
    records->offset = records->dropped + (int64_t)records->next;
    records->next += header + size;
    *record = (tra_text){left.data + header, size};
    return NULL;
}

void tra_records_close(tra_records *records);

#endif
