#!/bin/sh
# Starts three ranks of a command, and numbers them as Flux does.
for rank in 0 1 2; do
    FLUX_TASK_RANK=$rank FLUX_JOB_SIZE=3 "$@" &
done
wait
