if(TARGET hades::mpi)
  hades_example(distributed LIBRARIES hades::mpi PRINTS "primal 0\\.[0-9]+, dual 0\\.[0-9]+")
endif()
