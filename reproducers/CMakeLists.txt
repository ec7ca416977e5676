include(Libraries.cmake)
include(AddReproducer.cmake)

# NO_PIE keeps MPICH's datatype leak, which needs a high heap address, out of these launches.
add_reproducer(hdf5/parallel_write.c parallel_hdf5 RANKS 2 NO_PIE VARIANTS control
               RECORD --iterations 1024 --gate retained)
add_reproducer(mpi/parallel_write_mpiio.c mpi RANKS 2 NO_PIE VARIANTS control
               RECORD --iterations 1024 --gate retained)
add_reproducer(mpi/datatype_commit.c mpi RANKS 1 ONLY mpich LAUNCHES 16 RECORD --iterations 4096)
add_reproducer(mpi/datatype_commit.c mpi RANKS 1 ONLY mpich NO_DEFAULT VARIANTS control
               RECORD --iterations 4096)

# Each read searches the growing table, so the time is quadratic in the iterations.
add_reproducer(hdf5/vlen_compound.c hdf5 VARIANTS control control-open-once
               RECORD --iterations 1024 --quarantine)

# 88 is the offset of fl_num_allocated in Open MPI 4's opal_free_list_t.
add_reproducer(mpi/pml_free_list.c mpi RANKS 2 ONLY openmpi
               VARIANTS control unwaited "unwaited control"
               RECORD --iterations 20000 --watch mca_pml_base_send_requests+88:size)
add_reproducer(mpi/pml_free_list.c mpi RANKS 2 ONLY mpich
               VARIANTS control "unwaited large" "unwaited large control" RECORD --iterations 20000)

add_reproducer(hdf5/vlen_attribute.c hdf5 VARIANTS control RECORD --iterations 512 --quarantine)
add_reproducer(hdf5/convert_new_member.c hdf5 VARIANTS control RECORD --iterations 1024)
add_reproducer(hdf5/virtual_vspace.c hdf5 VARIANTS control RECORD --iterations 4096)
# Well under the usual limit of 1,024 descriptors.
add_reproducer(hdf5/file_image_refused.c hdf5 VARIANTS control RECORD --iterations 512)
# Long enough to see the cache fill, and then stay full.
add_reproducer(hdf5/append_chunk.c hdf5 RECORD --iterations 163840)
add_reproducer(hdf5/append_chunk.c hdf5 NO_DEFAULT VARIANTS control RECORD --iterations 4096)
add_reproducer(hdf5/failed_open_plugins.c hdf5 VARIANTS control RECORD --iterations 512)
add_reproducer(hdf5/split_driver.c hdf5 VARIANTS control RECORD --iterations 256)
add_reproducer(hdf5/family_driver.c hdf5 VARIANTS control RECORD --iterations 256)

add_reproducer(netcdf/netcdf_open.c netcdf VARIANTS control RECORD --iterations 1024)
add_reproducer(netcdf/user_types.c netcdf VARIANTS control RECORD --iterations 128)
add_reproducer(netcdf/enum_open.c netcdf VARIANTS control RECORD --iterations 128)
add_reproducer(netcdf/vlen_define.c netcdf VARIANTS control RECORD --iterations 128)
add_reproducer(netcdf/reference_dataset.c netcdf_hdf5 VARIANTS control RECORD --iterations 128)

add_reproducer(mpi/intercomm_create.c mpi RANKS 2 VARIANTS control RECORD --iterations 1024)
add_reproducer(mpi/dist_graph_on_cart.c mpi RANKS 2 VARIANTS control RECORD --iterations 1024)
add_reproducer(mpi/accumulate_window.c mpi RANKS 2 ONLY openmpi VARIANTS control
               RECORD --iterations 256)
add_reproducer(mpi/dist_graph_reorder.c mpi RANKS 2 ONLY openmpi VARIANTS control
               RECORD --iterations 256)
add_reproducer(mpi/persistent_collective.c mpi RANKS 2 ONLY openmpi VARIANTS control
               RECORD --iterations 256)
add_reproducer(mpi/graph_create.c mpi RANKS 1 ONLY openmpi VARIANTS control RECORD --iterations 256)
add_reproducer(mpi/cart_left_out.c mpi RANKS 2 ONLY openmpi VARIANTS control
               RECORD --iterations 256)
add_reproducer(mpi/large_get.c mpi RANKS 2 ONLY openmpi VARIANTS control RECORD --iterations 256)
add_reproducer(mpi/comm_from_group.c mpi RANKS 2 ONLY openmpi VARIANTS control
               RECORD --iterations 128)
add_reproducer(mpi/session_psets.c mpi RANKS 1 ONLY openmpi VARIANTS control
               RECORD --iterations 128)
add_reproducer(mpi/session_errhandler.c mpi RANKS 1 ONLY openmpi VARIANTS control
               RECORD --iterations 256)
# Each cycle starts MPI afresh, which is slow.
add_reproducer(mpi/session_cycle.c mpi RANKS 1 ONLY mpich VARIANTS control RECORD --iterations 32)

# No baseline has been recorded, as that needs a GPU. Until one is, any growth fails.
add_reproducer(cuda/cuda_init.c cuda BASELINE_OPTIONAL VARIANTS control RECORD --iterations 2048)
# The loop that leaks is held to its exact slope by the test command.cuda_gpu.
add_reproducer(cuda/device_leak.c cuda BASELINE_OPTIONAL NO_DEFAULT VARIANTS control
               RECORD --iterations 2048)
