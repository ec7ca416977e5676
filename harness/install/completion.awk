# Turns each command's --help into entries of the completion's tables.

$1 == "@command" { command = $2; print "_memslope_options[" command "]=--help" }

/^  (-[A-Za-z], )?--[a-z]/ {
    letter = $1 ~ /,$/ ? substr($1, 1, 2) : ""
    name = letter ? $2 : $1
    value = letter ? $3 : $2
    sub(/\[.*/, "", name)
    print "_memslope_options[" command "]+=' " name "'"
    if (value !~ /^[A-Z]/ || !index($0, name " " value))
        next
    print "_memslope_values[" command name "]='" value "'"
    if (letter)
        print "_memslope_values[" command letter "]='" value "'"
}
