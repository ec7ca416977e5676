include(MemslopeMpi)
