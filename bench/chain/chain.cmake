hades_benchmark(chain SOURCES chain/*.cpp LIBRARIES hades::io)
