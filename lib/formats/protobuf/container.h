/* Protobuf files that start with a message in field 1, as traces of this kind all do. */
#ifndef TRA_FORMATS_PROTOBUF_CONTAINER_H
#define TRA_FORMATS_PROTOBUF_CONTAINER_H

#include "formats/format.h"

extern const tra_container tra_protobuf_container;

/* The profiles of JAX and TensorFlow, which are refused. */
extern const tra_format tra_xspace_format;

/* As much of the first message as the head holds; absent if there is none. `is_whole` is optional.
 */
tra_text tra_protobuf_first_record(tra_text head, bool *is_whole);

#endif
