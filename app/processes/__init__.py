"""Worker processes on this machine, which train models, analyse large runs and read uploads."""
