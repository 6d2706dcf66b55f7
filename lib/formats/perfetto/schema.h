/* The field numbers and values that we read or write of Perfetto's trace.proto, by message. */
#ifndef TRA_FORMATS_PERFETTO_SCHEMA_H
#define TRA_FORMATS_PERFETTO_SCHEMA_H

enum trace_field {
    TRACE_PACKET = 1,
};

enum packet_field {
    PACKET_CLOCK_SNAPSHOT = 6,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACE_CONFIG = 33,
    PACKET_TRACE_STATS = 35,
    PACKET_SYNCHRONIZATION = 36,
    PACKET_STATE_CLEARED = 41,
    PACKET_PREVIOUS_DROPPED = 42,
    PACKET_SYSTEM_INFO = 45,
    PACKET_COMPRESSED = 50,
    PACKET_CLOCK_ID = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK_DESCRIPTOR = 60,
    PACKET_SERVICE_EVENT = 69,
    PACKET_TRACE_UUID = 89,
    PACKET_ZSTD_COMPRESSED = 133,
};

enum sequence_flag {
    SEQUENCE_STATE_CLEARED = 1,
    SEQUENCE_NEEDS_STATE = 2,
};

/* The defaults of events have the numbers of the events' own fields. */
enum defaults_field {
    DEFAULTS_OF_EVENTS = 11,
    DEFAULTS_CLOCK_ID = 58,
};

enum snapshot_field {
    SNAPSHOT_CLOCKS = 1,
    SNAPSHOT_PRIMARY_CLOCK = 2,
};

enum clock_field {
    SNAPSHOT_CLOCK_ID = 1,
    SNAPSHOT_CLOCK_TIMESTAMP = 2,
    SNAPSHOT_CLOCK_IS_INCREMENTAL = 3,
    SNAPSHOT_CLOCK_UNIT_NS = 4,
};

enum clock_id {
    REALTIME_CLOCK = 1,
    BOOTTIME_CLOCK = 6,
    FIRST_PRIVATE_CLOCK = 64, /* to a sequence */
    LAST_PRIVATE_CLOCK = 127,
};

enum track_field {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT_UUID = 5,
    TRACK_COUNTER = 8,
    TRACK_STATIC_NAME = 10,
    TRACK_CHILD_ORDERING = 11,
    TRACK_ORDER_RANK = 12,
    TRACK_ATRACE_NAME = 13,
    TRACK_MERGE_BEHAVIOR = 15,
    TRACK_MERGE_KEY = 16,
};

enum track_value {
    CHILDREN_BY_RANK = 3,
    MERGE_BY_KEY = 3,
};

enum process_field {
    PROCESS_PID = 1,
    PROCESS_COMMAND = 2,
    PROCESS_NAME = 6,
    PROCESS_LABELS = 8,
};

enum thread_field {
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,
};

enum counter_field {
    COUNTER_TYPE = 1, /* 1 is a thread's time, and 2 its instructions */
    COUNTER_UNIT = 3, /* 1 is nanoseconds, 2 a count and 3 bytes */
    COUNTER_MULTIPLIER = 4,
    COUNTER_IS_INCREMENTAL = 5,
    COUNTER_UNIT_NAME = 6,
};

enum event_field {
    EVENT_CATEGORY_IIDS = 3,
    EVENT_ANNOTATIONS = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_EXTRA_INTS = 12,
    EVENT_CATEGORIES = 22,
    EVENT_NAME = 23,
    EVENT_COUNTER_INT = 30,
    EVENT_EXTRA_INT_TRACKS = 31,
    EVENT_OLD_FLOW_IDS = 36,
    EVENT_OLD_LAST_FLOW_IDS = 42,
    EVENT_COUNTER_VALUE = 44,
    EVENT_EXTRA_VALUE_TRACKS = 45,
    EVENT_EXTRA_VALUES = 46,
    EVENT_FLOW_IDS = 47,
    EVENT_LAST_FLOW_IDS = 48,
};

enum event_type {
    TYPE_BEGIN = 1,
    TYPE_END = 2,
    TYPE_INSTANT = 3,
    TYPE_COUNTER = 4,
};

enum interned_field {
    INTERNED_CATEGORIES = 1,
    INTERNED_EVENT_NAMES = 2,
    INTERNED_ANNOTATION_NAMES = 3,
    INTERNED_ANNOTATION_STRINGS = 29,
};

enum interned_entry_field {
    ENTRY_IID = 1,
    ENTRY_TEXT = 2,
};

enum annotation_field {
    ANNOTATION_NAME_IID = 1,
    ANNOTATION_BOOL = 2,
    ANNOTATION_UINT = 3,
    ANNOTATION_INT = 4,
    ANNOTATION_DOUBLE = 5,
    ANNOTATION_STRING = 6,
    ANNOTATION_POINTER = 7,
    ANNOTATION_JSON = 9,
    ANNOTATION_NAME = 10,
    ANNOTATION_MEMBERS = 11,
    ANNOTATION_ELEMENTS = 12,
    ANNOTATION_STRING_IID = 17,
};

/* What follows is our own, and keeps what Perfetto has no place for, so that a timeline reads back
 * the same. Perfetto skips these fields. */

/* The first packet of every timeline that we write, which only starts sequence 1: its id, that its
 * state is cleared, and that this is its first packet. */
#define OWN_FIRST_PACKET "\x0A\x07\x50\x01\x68\x01\xB8\x05\x01"

/* Annotations of a span, which reading removes. */
#define OWN_DETAIL "detail"
#define OWN_FLAGS "tra_flags" /* their names, with commas */

/* In a packet. The keys take two bytes, and lie between Perfetto's fields and its extensions. */
enum own_packet_field {
    OWN_FILE = 2040,        /* an own_file_field message, in the second packet; 1.0 wrote none */
    OWN_DESCRIPTION = 2041, /* an own_description_field message, with a descriptor */
    OWN_KIND = 2042,        /* with a begin: its tra_kind, unless that is a region */
    OWN_INSTANT = 2043,     /* with a begin: it is an instant that has children */
    OWN_LINK = 2044,        /* with a begin */
    OWN_ENDPOINT =
        2045,          /* with a begin: an own_endpoint_field message, for each edge but a launch */
    OWN_LENGTH = 2046, /* with a counter's value: for how long it held */
};

enum own_file_field {
    OWN_ORIGIN = 1,
    OWN_SHIFT = 2,     /* what was added to every time */
    OWN_HAS_FORKS = 3, /* so that a call tree knows to follow them */
};

enum own_description_field {
    OWN_NAME = 1, /* of a process or metric; empty if it has none */
    OWN_RANK = 2,
    OWN_DEVICE = 3,
    OWN_TID = 4,
    OWN_SLACK = 5,
    OWN_IS_QUEUE = 6,
    OWN_IS_OVERLAY = 7,
    OWN_IS_PARALLEL = 8,
    OWN_LANE_OF = 9, /* the uuid of the track that the spans belong to */
    OWN_MODE = 10,
    OWN_IS_UNMAPPED = 11,
    OWN_SECTION_OF = 12, /* the pid of an earlier process that is really the same one */
};

enum own_endpoint_field {
    OWN_EDGE_ID = 1,
    OWN_EDGE_KIND = 2,
    OWN_EDGE_IS_TAIL = 3,
    OWN_EDGE_DELAY = 4, /* from the span's start */
    OWN_EDGE_NAME_IID = 5,
};

#endif
