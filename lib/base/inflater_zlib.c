#include "base/inflater.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

struct tra_inflater {
    z_stream stream;
};

tra_inflater *tra_inflater_new(void)
{
    tra_inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater && inflateInit2(&inflater->stream, GZIP_WINDOW_BITS) == Z_OK)
        return inflater;
    free(inflater);
    return NULL;
}

tra_inflated tra_inflate(tra_inflater *inflater, tra_inflating *bytes)
{
    z_stream *stream = &inflater->stream;
    stream->next_in = bytes->in;
    stream->avail_in = (uInt)bytes->in_size;
    stream->next_out = bytes->out;
    stream->avail_out = (uInt)bytes->out_size;
    int status = inflate(stream, Z_NO_FLUSH);
    *bytes =
        (tra_inflating){stream->next_in, stream->next_out, stream->avail_in, stream->avail_out};
    if (status == Z_STREAM_END) {
        inflateReset(stream);
        return TRA_INFLATED_MEMBER;
    }
    return status == Z_OK || status == Z_BUF_ERROR ? TRA_INFLATED_SOME
           : status == Z_MEM_ERROR                 ? TRA_INFLATED_NO_MEMORY
                                                   : TRA_INFLATED_CORRUPT;
}

void tra_inflater_free(tra_inflater *inflater)
{
    if (inflater)
        inflateEnd(&inflater->stream);
    free(inflater);
}
