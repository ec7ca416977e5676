# Turns each command's --help into a section of the man page.

function roff(text) {
    sub(/^ +/, "", text)
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

$1 == "@command" { print ".SH MEMSLOPE " toupper($2); next }
/^usage: / { sub(/^usage: /, ""); in_usage = 1 }
/^$/ { in_usage = in_option = 0; pending = 1; next }
in_usage { print "\\fB" roff($0) "\\fR\n.br"; next }

# An option, with the name of its value, then the first line of its help.
match($0, /^  (-[A-Za-z], )?--[a-z0-9-]+(\[=[A-Z]+\]| [A-Z][^ ]*)?/) {
    print ".TP\n\\fB" roff(substr($0, 1, RLENGTH)) "\\fR\n" roff(substr($0, RLENGTH + 1))
    in_option = 1
    next
}
pending && /^[A-Z][^.]*:$/ { print ".SS " roff(substr($0, 1, length($0) - 1)); pending = 0; next }
pending { print ".PP"; pending = 0 }
/^ / && !in_option { print ".br" }
{ print roff($0) }
