#!/bin/sh
# usage: register_icd.sh FOLDER [LIBRARY]
# Writes clscope's vendor file into FOLDER, or removes it if no library is given.
set -eu
folder=$1
rm -f "$folder"/clscope.icd "$folder"/clscope-[0-9]*.icd
[ $# -gt 1 ] || exit 0
mkdir -p "$folder"

# Loaders list equal platforms in the folder's raw order, which on most file systems follows a hash of the names, and
# programs take the first. So look for a name that comes last, and leaves the user's default platform in its place.
for suffix in "" $(seq -f '-%g' 200); do
  name=clscope$suffix.icd
  printf '%s\n' "$2" >"$folder/$name"
  [ "$(find "$folder/" -maxdepth 1 -name '*.icd' -printf '%f\n' | tail -n 1)" != "$name" ] || exit 0
  rm "$folder/$name"
done

printf '%s\n' "$2" >"$folder/clscope.icd"
echo "clscope may now be listed before other CPU platforms; 'clscope doctor' shows the order" >&2
