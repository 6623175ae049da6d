# FOLDER: prints its digest, and then an archive of it.
digest "$1" && tar -cz -C "$1" .
