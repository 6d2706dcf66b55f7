/* The field numbers and values that we use of Perfetto's trace.proto, by message. */
#ifndef TRA_WRITE_TIMELINE_PERFETTO_SCHEMA_H
#define TRA_WRITE_TIMELINE_PERFETTO_SCHEMA_H

enum trace_field {
    TRACE_PACKET = 1,
};

enum packet_field {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,
    PACKET_FIRST_ON_SEQUENCE = 87,
};

enum sequence_flag {
    SEQUENCE_STATE_CLEARED = 1,
    SEQUENCE_NEEDS_STATE = 2,
};

enum track_field {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT_UUID = 5,
    TRACK_COUNTER = 8,
    TRACK_CHILD_ORDERING = 11,
    TRACK_ORDER_RANK = 12,
    TRACK_MERGE_BEHAVIOR = 15,
    TRACK_MERGE_KEY = 16,
};

enum track_value {
    CHILDREN_BY_RANK = 3,
    MERGE_BY_KEY = 3,
};

enum process_field {
    PROCESS_PID = 1,
    PROCESS_NAME = 6,
    PROCESS_LABELS = 8,
};

enum thread_field {
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,
};

enum counter_field {
    COUNTER_UNIT_NAME = 6,
};

enum event_field {
    EVENT_CATEGORY_IIDS = 3,
    EVENT_ANNOTATIONS = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_COUNTER_VALUE = 44,
    EVENT_FLOW_IDS = 47,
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
    ANNOTATION_INT = 4,
    ANNOTATION_DOUBLE = 5,
    ANNOTATION_STRING = 6,
    ANNOTATION_STRING_IID = 17,
};

#endif
