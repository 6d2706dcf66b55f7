/* JSON as a container of formats. The one name that it lists is the root object's first key. */
#ifndef TRA_FORMATS_JSON_CONTAINER_H
#define TRA_FORMATS_JSON_CONTAINER_H

#include "formats/format.h"

extern const tra_container tra_json_container;

#endif
