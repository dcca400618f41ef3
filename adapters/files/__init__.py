"""Files: tables of data in and out, whole files on disk, and exported logs."""
