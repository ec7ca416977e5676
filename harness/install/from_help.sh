#!/bin/sh
# Usage: from_help.sh MEMSLOPE SCRIPT.awk TEMPLATE OUTPUT
#
# Gives the awk script each command's --help, after a line "@command NAME", and puts what it prints
# in place of the template's line @COMMANDS@.
set -eu
memslope=$1 script=$2 template=$3 output=$4

version=$("$memslope" --version)
help=$(for name in $("$memslope" --help | awk '/^  [a-z]/ { print $1 }'); do
    echo "@command $name"
    "$memslope" "$name" --help || exit
done)
{
    sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' "$template"
    printf '%s\n' "$help" | awk -f "$script"
    sed '1,/^@COMMANDS@$/d' "$template"
} >"$output.part"
mv "$output.part" "$output"
