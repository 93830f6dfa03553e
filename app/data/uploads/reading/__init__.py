"""Reading an uploaded file as people save it, into the archive that is stored."""
