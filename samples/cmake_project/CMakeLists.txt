# A project of your own. Copy this folder anywhere, then:
#   cmake -B build -Dlogcore_DIR=$(pylog config --cmakedir)    # or -DCMAKE_PREFIX_PATH=<prefix>
#   cmake --build build && IPEX_LOG_LEVEL=INFO build/count_warnings
cmake_minimum_required(VERSION 3.18)
project(count_warnings LANGUAGES CXX)

find_package(logcore 0.1 REQUIRED)
add_executable(count_warnings main.cpp)
target_link_libraries(count_warnings PRIVATE logcore::logcore)
