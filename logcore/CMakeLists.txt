# The C++ library and its writer. Builds alone, with no Python: cmake -S logcore -B build
cmake_minimum_required(VERSION 3.18)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/VERSION logcore_version)
project(logcore VERSION ${logcore_version} LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Threads REQUIRED)
find_package(spdlog 1.15 REQUIRED)
# Only spdlog's headers are used, so that none of it is linked or exported.
get_target_property(spdlog_includes spdlog::spdlog_header_only INTERFACE_INCLUDE_DIRECTORIES)

add_library(logcore_options INTERFACE)
target_include_directories(logcore_options INTERFACE include src)
target_compile_features(logcore_options INTERFACE cxx_std_20)
target_compile_definitions(logcore_options INTERFACE LOGCORE_VERSION="${PROJECT_VERSION}")
target_compile_options(logcore_options INTERFACE -Wall -Wextra -Wpedantic -Wconversion -fno-plt
                                                 -fno-semantic-interposition)
# Otherwise any edit moves short loops across cache lines, and a record's time by a tenth.
target_compile_options(logcore_options INTERFACE -falign-functions=64 -falign-loops=32)
# GCC 12 finds overruns in fmt and in inlined copies that are not there.
target_compile_options(logcore_options INTERFACE "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overread>")
target_link_libraries(logcore_options INTERFACE spdlog::spdlog_header_only Threads::Threads
                                                ${CMAKE_DL_LIBS})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Batches of files compile several times faster, and calls are inlined within them.
option(LOGCORE_UNITY "Compile the sources in batches" ON)
set(CMAKE_UNITY_BUILD ${LOGCORE_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# What the library and the writer share.
file(GLOB engine_sources CONFIGURE_DEPENDS src/os/*.cpp src/text/*.cpp src/settings/*.cpp
     src/journal/*.cpp src/inflight/*.cpp src/aftermath/*.cpp)
add_library(logcore_engine OBJECT ${engine_sources})
target_link_libraries(logcore_engine PUBLIC logcore_options)

file(GLOB library_sources CONFIGURE_DEPENDS src/output/*.cpp src/process/*.cpp src/api/*.cpp)
add_library(logcore SHARED ${library_sources})
add_library(logcore::logcore ALIAS logcore)
target_link_libraries(logcore PRIVATE logcore_engine)
target_compile_features(logcore INTERFACE cxx_std_17)
target_include_directories(
  logcore INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(logcore INTERFACE $<BUILD_INTERFACE:spdlog::spdlog_header_only>)
# nodelete: threads, fork handlers and exit all call into it after a dlclose.
target_link_options(logcore PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/exports.map)
set_target_properties(logcore PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/exports.map)

file(GLOB writer_sources CONFIGURE_DEPENDS writer/*.cpp)
add_executable(logcore-writer ${writer_sources})
target_link_libraries(logcore-writer PRIVATE logcore_engine)
add_dependencies(logcore logcore-writer)

# The library looks for the writer beside itself.
install(TARGETS logcore EXPORT logcore LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS logcore-writer RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# fmt's headers and licence, for callers who have no fmt of their own.
foreach(folder IN LISTS spdlog_includes)
  set(fmt ${folder}/spdlog/fmt/bundled)
  if(EXISTS ${fmt}/format.h)
    install(FILES ${fmt}/base.h ${fmt}/format.h ${fmt}/format-inl.h ${fmt}/ranges.h ${fmt}/fmt.license.rst
            DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/logcore/fmt)
  endif()
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/logcore)
install(EXPORT logcore NAMESPACE logcore:: FILE logcoreConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(logcoreConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/logcoreConfigVersion.cmake DESTINATION ${package_folder})
