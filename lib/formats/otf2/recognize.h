/* Knowing the files of an archive, which takes no libotf2. */
#ifndef TRA_FORMATS_OTF2_RECOGNIZE_H
#define TRA_FORMATS_OTF2_RECOGNIZE_H

#include "base/text.h"

#define TRA_OTF2_ANCHOR_SUFFIX ".otf2"
#define TRA_OTF2_TITLE "an OTF2 archive (its .otf2 file or its folder)"

bool tra_otf2_is_anchor(tra_text head);
bool tra_otf2_is_member(tra_text head);

/* Members are claimed too, in order to say what to give instead. */
bool tra_otf2_recognize(tra_text head);

/* NAME/, NAME.def, NAME.marker and NAME.0.thumb belong to NAME.otf2. */
bool tra_otf2_is_companion(const char *path, bool is_folder);

#endif
