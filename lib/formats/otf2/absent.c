/* Takes the place of the decoder in a build without libotf2. */
#include "formats/otf2/otf2.h"
#include "formats/otf2/recognize.h"

const tra_format tra_otf2_format = {
    .name = "otf2",
    .title = TRA_OTF2_TITLE,
    .recognize = tra_otf2_recognize,
    .is_companion = tra_otf2_is_companion,
    .absence = "this is OTF2, which this build of libtraceanalysis does not read; install libotf2 "
               "3.0 or later with its headers, and build again with -Dotf2=enabled"};
