cmake_minimum_required(VERSION 3.18)
project(logcore-fuzz LANGUAGES CXX)

set(CMAKE_BUILD_TYPE None)
add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_subdirectory(../../logcore logcore EXCLUDE_FROM_ALL)

foreach(target filter values journal)
  add_executable(${target} ${target}.cpp)
  target_link_libraries(${target} PRIVATE logcore_engine)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
target_sources(journal PRIVATE ../../logcore/src/process/scope_stack.cpp
                               ../../logcore/src/api/inspect.cpp)
