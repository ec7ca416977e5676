# Sets `processors`. ProcessorCount obeys OpenMP's variables, and a cluster's shell often sets one to 1.
include(ProcessorCount)
unset(ENV{OMP_NUM_THREADS})
unset(ENV{OMP_THREAD_LIMIT})
ProcessorCount(processors)
