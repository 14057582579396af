"""The few Windows calls that Python's standard library does not offer, through ctypes."""

from __future__ import annotations

import ctypes
import sys
from ctypes import byref, c_int64, c_size_t, c_uint32, c_void_p, sizeof

assert sys.platform == "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = _kernel.CreateJobObjectW.restype = c_void_p
_kernel.OpenProcess.restype = c_void_p

_INVALID_HANDLE = c_void_p(-1)
_FILE_READ_ATTRIBUTES, _FILE_SHARE_ALL, _OPEN_EXISTING = 0x80, 0x7, 3
_FILE_FLAG_BACKUP_SEMANTICS, _FILE_FLAG_OPEN_REPARSE_POINT = 0x02000000, 0x00200000
_FILE_BASIC_INFO = 0
_JOB_EXTENDED_LIMITS, _JOB_KILL_ON_CLOSE = 9, 0x2000
_PROCESS_TERMINATE, _PROCESS_SET_QUOTA, _PROCESS_SUSPEND_RESUME = 0x1, 0x100, 0x800
# Windows counts time in steps of 100 ns from the year 1601.
_STEPS_BEFORE_1970 = 116_444_736_000_000_000
_LONGEST_PATH = 32_768


def _checked(result: Any) -> Any:
    if not result or result == _INVALID_HANDLE.value:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def change_time_ns(path: str) -> int | None:
    """When a file's content or details last changed. None if its file system does not say."""
    flags = _FILE_FLAG_BACKUP_SEMANTICS | _FILE_FLAG_OPEN_REPARSE_POINT
    opened = _kernel.CreateFileW(
        path, _FILE_READ_ATTRIBUTES, _FILE_SHARE_ALL, None, _OPEN_EXISTING, flags, None
    )
    if opened == _INVALID_HANDLE.value:
        return None
    details = (c_int64 * 5)()
    _kernel.GetFileInformationByHandleEx(
        c_void_p(opened), _FILE_BASIC_INFO, details, sizeof(details)
    )
    _kernel.CloseHandle(c_void_p(opened))
    _created, _accessed, _written, changed, _attributes = details
    return int(changed - _STEPS_BEFORE_1970) * 100 if changed > 0 else None


def long_path(path: str) -> str:
    """The path with each short name, such as `PROGRA~1`, written out, if the file exists."""
    buffer = ctypes.create_unicode_buffer(_LONGEST_PATH)
    return buffer.value if _kernel.GetLongPathNameW(path, buffer, _LONGEST_PATH) else path


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION. Only the flags are used."""

    _fields_ = (
        ("time_limits", c_int64 * 2), ("flags", c_uint32), ("working_set", c_size_t * 2),
        ("process_count", c_uint32), ("affinity", c_size_t), ("priorities", c_uint32 * 2),
        ("io_counters", c_int64 * 6), ("memory_limits", c_size_t * 4),
    )  # fmt: skip


class JobObject:
    """Holds a process and its descendants. They all end when it is closed, or when gate dies."""

    def __init__(self) -> None:
        self._handle = c_void_p(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _JobLimits(flags=_JOB_KILL_ON_CLOSE)
        _checked(
            _kernel.SetInformationJobObject(
                self._handle, _JOB_EXTENDED_LIMITS, byref(limits), sizeof(limits)
            )
        )

    def add_and_resume(self, pid: int) -> None:
        """The process was started suspended, so that no child of it can be born outside the job."""
        rights = _PROCESS_TERMINATE | _PROCESS_SET_QUOTA | _PROCESS_SUSPEND_RESUME
        process = c_void_p(_checked(_kernel.OpenProcess(rights, False, pid)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, process))
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def close(self) -> None:
        if self._handle:
            _kernel.TerminateJobObject(self._handle, 1)
            _kernel.CloseHandle(self._handle)
            self._handle = c_void_p()


class Alarm:
    """Runs Python's handler for a signal after a delay.

    A Python thread cannot do this, because a regular expression never lets another thread run.
    So a Windows timer calls the C function that marks a signal as arrived, which needs no lock.
    """

    def __init__(self, seconds: float, signal_number: int) -> None:
        self._timer = c_void_p()
        notify, delay = ctypes.pythonapi.PyErr_SetInterruptEx, c_uint32(int(seconds * 1000))
        _checked(
            _kernel.CreateTimerQueueTimer(
                byref(self._timer), None, notify, c_void_p(signal_number), delay, 0, 0
            )
        )

    def cancel(self) -> None:
        """Returns only when the timer can no longer fire."""
        _kernel.DeleteTimerQueueTimer(None, self._timer, _INVALID_HANDLE)
