"""An exception for each ins_status."""


class Error(Exception):
    """Any failure of the library, with its message."""


class InputError(Error, ValueError):
    """A value, option or file is wrong."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the GPU has too little memory."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class DeviceError(Error):
    """The GPU cannot be used."""


class UnstableError(Error):
    """The fields grew without bound."""


BY_STATUS = {1: InputError, 2: OutOfMemoryError, 3: FileError, 4: DeviceError, 5: UnstableError}
