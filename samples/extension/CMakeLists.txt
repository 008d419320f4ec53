# A pybind11 extension that shares its settings and its log with Python. In a copy of this folder:
#   cmake -B build -Dlogcore_DIR=$(pylog config --cmakedir) -Dpybind11_DIR=$(pybind11-config --cmakedir)
#   cmake --build build && cd build
#   python -c 'import pylog, my_kernels; pylog.set_log_level("INFO"); my_kernels.total([1, 2])'
cmake_minimum_required(VERSION 3.18)
project(my_kernels LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(logcore 0.1 REQUIRED)
pybind11_add_module(my_kernels my_kernels.cpp)
target_link_libraries(my_kernels PRIVATE logcore::logcore)
