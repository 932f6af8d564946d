"""What a device does differently when its host is a Windows program. cext/dropin/os/windows is the DLLs' side."""
