# FOLDER DIGEST: unless the folder is right already, asks for an archive and its length.
folder=$1
mkdir -p "${folder%/*}" && exec 9>"$folder.lock" && flock 9 || exit
if [ -d "$folder" ] && [ "$(digest "$folder")" = "$2" ]; then
    echo have
    exit
fi
trap 'rm -rf "$folder.partial"' EXIT
rm -rf "$folder.partial" && mkdir "$folder.partial" || exit
echo send
read -r length || exit
# The files get this machine's time: a Pi's clock may be days behind, which confuses ninja.
head -c "$length" | tar -xzmo -C "$folder.partial" || exit
if [ "$(digest "$folder.partial")" != "$2" ]; then
    echo "the copy in $folder does not have the hash of the original" >&2
    exit 1
fi
publish "$folder.partial" "$folder"
