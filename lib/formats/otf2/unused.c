/* Counts the records of which we make nothing, so that they do not vanish unmentioned. */
#include "formats/otf2/decoder.h"

/* Our kind, OTF2's name, and the fields. */
#define RECORDS(X)                                                                                 \
    X(LOCK, OmpAcquireLock, uint32_t a, uint32_t b)                                                \
    X(LOCK, OmpReleaseLock, uint32_t a, uint32_t b)                                                \
    X(TASK, OmpTaskCreate, uint64_t a)                                                             \
    X(TASK, OmpTaskSwitch, uint64_t a)                                                             \
    X(TASK, OmpTaskComplete, uint64_t a)                                                           \
    X(ONE_SIDED, RmaWinCreate, OTF2_RmaWinRef a)                                                   \
    X(ONE_SIDED, RmaWinDestroy, OTF2_RmaWinRef a)                                                  \
    X(ONE_SIDED, RmaCollectiveEnd, OTF2_CollectiveOp a, OTF2_RmaSyncLevel b, OTF2_RmaWinRef c,     \
      uint32_t d, uint64_t e, uint64_t f)                                                          \
    X(ONE_SIDED, RmaGroupSync, OTF2_RmaSyncLevel a, OTF2_RmaWinRef b, OTF2_GroupRef c)             \
    X(ONE_SIDED, RmaRequestLock, OTF2_RmaWinRef a, uint32_t b, uint64_t c, OTF2_LockType d)        \
    X(ONE_SIDED, RmaAcquireLock, OTF2_RmaWinRef a, uint32_t b, uint64_t c, OTF2_LockType d)        \
    X(ONE_SIDED, RmaTryLock, OTF2_RmaWinRef a, uint32_t b, uint64_t c, OTF2_LockType d)            \
    X(ONE_SIDED, RmaReleaseLock, OTF2_RmaWinRef a, uint32_t b, uint64_t c)                         \
    X(ONE_SIDED, RmaSync, OTF2_RmaWinRef a, uint32_t b, OTF2_RmaSyncType c)                        \
    X(ONE_SIDED, RmaWaitChange, OTF2_RmaWinRef a)                                                  \
    X(ONE_SIDED, RmaPut, OTF2_RmaWinRef a, uint32_t b, uint64_t c, uint64_t d)                     \
    X(ONE_SIDED, RmaGet, OTF2_RmaWinRef a, uint32_t b, uint64_t c, uint64_t d)                     \
    X(ONE_SIDED, RmaAtomic, OTF2_RmaWinRef a, uint32_t b, OTF2_RmaAtomicType c, uint64_t d,        \
      uint64_t e, uint64_t f)                                                                      \
    X(ONE_SIDED, RmaOpCompleteBlocking, OTF2_RmaWinRef a, uint64_t b)                              \
    X(ONE_SIDED, RmaOpCompleteNonBlocking, OTF2_RmaWinRef a, uint64_t b)                           \
    X(ONE_SIDED, RmaOpTest, OTF2_RmaWinRef a, uint64_t b)                                          \
    X(ONE_SIDED, RmaOpCompleteRemote, OTF2_RmaWinRef a, uint64_t b)                                \
    X(LOCK, ThreadAcquireLock, OTF2_Paradigm a, uint32_t b, uint32_t c)                            \
    X(LOCK, ThreadReleaseLock, OTF2_Paradigm a, uint32_t b, uint32_t c)                            \
    X(TASK, ThreadTaskCreate, OTF2_CommRef a, uint32_t b, uint32_t c)                              \
    X(TASK, ThreadTaskSwitch, OTF2_CommRef a, uint32_t b, uint32_t c)                              \
    X(TASK, ThreadTaskComplete, OTF2_CommRef a, uint32_t b, uint32_t c)                            \
    X(IO, IoCreateHandle, OTF2_IoHandleRef a, OTF2_IoAccessMode b, OTF2_IoCreationFlag c,          \
      OTF2_IoStatusFlag d)                                                                         \
    X(IO, IoDestroyHandle, OTF2_IoHandleRef a)                                                     \
    X(IO, IoDuplicateHandle, OTF2_IoHandleRef a, OTF2_IoHandleRef b, OTF2_IoStatusFlag c)          \
    X(IO, IoSeek, OTF2_IoHandleRef a, int64_t b, OTF2_IoSeekOption c, uint64_t d)                  \
    X(IO, IoChangeStatusFlags, OTF2_IoHandleRef a, OTF2_IoStatusFlag b)                            \
    X(IO, IoDeleteFile, OTF2_IoParadigmRef a, OTF2_IoFileRef b)                                    \
    X(IO, IoOperationBegin, OTF2_IoHandleRef a, OTF2_IoOperationMode b, OTF2_IoOperationFlag c,    \
      uint64_t d, uint64_t e)                                                                      \
    X(IO, IoOperationTest, OTF2_IoHandleRef a, uint64_t b)                                         \
    X(IO, IoOperationIssued, OTF2_IoHandleRef a, uint64_t b)                                       \
    X(IO, IoOperationComplete, OTF2_IoHandleRef a, uint64_t b, uint64_t c)                         \
    X(IO, IoOperationCancelled, OTF2_IoHandleRef a, uint64_t b)                                    \
    X(IO, IoAcquireLock, OTF2_IoHandleRef a, OTF2_LockType b)                                      \
    X(IO, IoReleaseLock, OTF2_IoHandleRef a, OTF2_LockType b)                                      \
    X(IO, IoTryLock, OTF2_IoHandleRef a, OTF2_LockType b)

static OTF2_CallbackCode count(tra_otf2_decoder *self, tra_otf2_unused_kind kind)
{
    self->unused[kind]++;
    return OTF2_CALLBACK_SUCCESS;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DEFINE(kind, name, ...)                                                                    \
    static OTF2_CallbackCode on_##name(TRA_OTF2_EVENT, __VA_ARGS__)                                \
    {                                                                                              \
        return count(TRA_OTF2_DECODER, TRA_OTF2_##kind);                                           \
    }
RECORDS(DEFINE) /* NOLINT(misc-unused-parameters) */

static OTF2_CallbackCode on_one_sided_collective(TRA_OTF2_EVENT)
{
    return count(TRA_OTF2_DECODER, TRA_OTF2_ONE_SIDED);
}

void tra_otf2_count_unused(OTF2_EvtReaderCallbacks *callbacks)
{
#define SET(kind, name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name);
    RECORDS(SET)
    OTF2_EvtReaderCallbacks_SetRmaCollectiveBeginCallback(callbacks, on_one_sided_collective);
}

void tra_otf2_note_unused(const tra_otf2_decoder *self)
{
    static const char *const names[] = {"one-sided communication", "I/O", "tasks", "locks"};
    for (size_t kind = 0; kind < TRA_OTF2_UNUSED_KINDS; kind++)
        tra_note_unused(self->decoding->diagnostics, self->unused[kind], self->archive->name,
                        names[kind]);
}
