"""OTF2's enumerations: python3-otf2's where that is installed, and otherwise look-alikes.

Its values raise when they are compared with anything but their own kind, so code that names them
can only be given the real ones.
"""

from __future__ import annotations

import enum
import importlib
from typing import Any

# In the order of OTF2's numbers, from 0.
_NAMES = {
    "LocationGroupType": "UNKNOWN PROCESS ACCELERATOR",
    "LocationType": "UNKNOWN CPU_THREAD GPU METRIC",
    "Paradigm": """UNKNOWN USER COMPILER OPENMP MPI CUDA MEASUREMENT_SYSTEM PTHREAD HMPP OMPSS
        HARDWARE GASPI UPC SHMEM WINTHREAD QTTHREAD ACETHREAD TBBTHREAD OPENACC OPENCL MTAPI
        SAMPLING NONE HIP KOKKOS""",
    "RegionFlag": "NONE DYNAMIC PHASE",
    "RegionRole": """UNKNOWN FUNCTION WRAPPER LOOP CODE PARALLEL SECTIONS SECTION WORKSHARE SINGLE
        SINGLE_SBLOCK MASTER CRITICAL CRITICAL_SBLOCK ATOMIC BARRIER IMPLICIT_BARRIER FLUSH ORDERED
        ORDERED_SBLOCK TASK TASK_CREATE TASK_WAIT COLL_ONE2ALL COLL_ALL2ONE COLL_ALL2ALL COLL_OTHER
        FILE_IO POINT2POINT RMA DATA_TRANSFER ARTIFICIAL THREAD_CREATE THREAD_WAIT TASK_UNTIED
        ALLOCATE DEALLOCATE REALLOCATE FILE_IO_METADATA""",
    "Type": """NONE UINT8 UINT16 UINT32 UINT64 INT8 INT16 INT32 INT64 FLOAT DOUBLE STRING ATTRIBUTE
        LOCATION REGION GROUP METRIC COMM PARAMETER RMA_WIN SOURCE_CODE_LOCATION CALLING_CONTEXT
        INTERRUPT_GENERATOR IO_FILE IO_HANDLE LOCATION_GROUP""",
}


class _Enumeration(enum.Enum):
    @classmethod
    def _missing_(cls, value: object) -> Any:
        """A newer OTF2 has more values, and flags combine."""
        member = object.__new__(cls)
        member._name_, member._value_ = str(value), value
        return cls._value2member_map_.setdefault(value, member)

    def __repr__(self) -> str:
        return str(self)


def _enumeration(name: str, **aliases: int) -> Any:
    try:
        return getattr(importlib.import_module("otf2"), name)
    except (ImportError, OSError, AttributeError):
        members = {member: value for value, member in enumerate(_NAMES[name].split())}
        make: Any = _Enumeration
        return make(name, {**members, **aliases}, module=__name__)


LocationGroupType = _enumeration("LocationGroupType")
LocationType = _enumeration("LocationType", ACCELERATOR_STREAM=2)
Paradigm = _enumeration("Paradigm")
RegionFlag = _enumeration("RegionFlag")
RegionRole = _enumeration("RegionRole")
Type = _enumeration("Type")
