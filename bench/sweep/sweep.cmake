hades_benchmark(sweep SOURCES sweep/*.cpp LIBRARIES hades::io)
