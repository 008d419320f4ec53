cmake_minimum_required(VERSION 3.24)
project(xpurt VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
include(cmake/dependencies.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/graph/*.cpp)
add_library(xpurt SHARED ${sources})
target_include_directories(xpurt PUBLIC include)
target_compile_definitions(xpurt PRIVATE XPURT_VERSION="${PROJECT_VERSION}")
target_compile_options(xpurt PRIVATE -Wall -Wextra)
target_link_libraries(xpurt PRIVATE logcore::logcore intel_libraries)

# From site-packages/xpurt/lib, to pylog's library and to the environment's lib folder. Intel's
# libraries have no search path of their own, and only an old-style RPATH is passed down to them.
set_target_properties(xpurt PROPERTIES INSTALL_RPATH "$ORIGIN/../../pylog/lib;$ORIGIN/../../../..")
target_link_options(xpurt PRIVATE LINKER:--disable-new-dtags LINKER:-z,nodelete)

include(cmake/tbb.cmake)
include(cmake/mkl.cmake)
include(cmake/subscriber.cmake)

# Each file of python/ is one extension module of the package.
file(GLOB bindings CONFIGURE_DEPENDS python/*.cpp)
foreach(binding ${bindings})
  cmake_path(GET binding STEM name)
  pybind11_add_module(_${name} ${binding})
  target_compile_options(_${name} PRIVATE -Wall -Wextra)
  target_link_libraries(_${name} PRIVATE xpurt)
  set_target_properties(_${name} PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS _${name} DESTINATION .)
endforeach()

install(TARGETS xpurt DESTINATION lib)
install(FILES cmake/xpurt-config.cmake DESTINATION lib/cmake/xpurt)
install(DIRECTORY include/ DESTINATION include)
