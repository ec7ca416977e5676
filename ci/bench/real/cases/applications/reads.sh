#!/bin/sh
# Usage: reads.sh COUNT. Writes an indexed genome.fa, and that many pieces of it to reads.fa.
set -e
gawk -v count="$1" 'BEGIN {
    for (i = 0; i < 100000; i++) genome = genome substr("ACGT", int(4 * rand()) + 1, 1)
    print ">genome\n" genome >"genome.fa"
    for (i = 0; i < count; i++) print ">" i "\n" substr(genome, int(99000 * rand()) + 1, 100) >"reads.fa"
}'
bwa index genome.fa
