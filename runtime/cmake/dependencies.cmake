# Defines logcore::logcore and intel_libraries.

function(ask_python variable code)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "${code}"
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# ipex-log cannot be a build requirement, as no index has it. So the linker is given an empty
# library of the same name, and the one that pylog installed supplies the symbols when it is loaded.
ask_python(spdlog_prefix "import tokenspeed_spdlog; print(tokenspeed_spdlog.cmake_prefix_path())")
find_package(spdlog REQUIRED HINTS ${spdlog_prefix})
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(logcore SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
add_library(logcore::logcore ALIAS logcore)
target_include_directories(logcore INTERFACE ${PROJECT_SOURCE_DIR}/logcore/include)
target_link_libraries(logcore INTERFACE spdlog::spdlog_header_only)
target_link_options(logcore INTERFACE LINKER:--no-as-needed)

# Intel's wheels unpack into the environment's lib and include folders, with no CMake config.
ask_python(intel_lib "
from importlib.metadata import files
print(next(f for f in files('onednn') if f.name == 'libdnnl.so.3').locate().resolve().parent)")
add_library(intel_libraries INTERFACE IMPORTED)
target_include_directories(intel_libraries INTERFACE ${intel_lib}/../include)
target_compile_definitions(intel_libraries INTERFACE
  CL_TARGET_OPENCL_VERSION=300 SYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
target_link_libraries(intel_libraries INTERFACE
  ${intel_lib}/libdnnl.so.3 ${intel_lib}/libsycl.so.9 ${intel_lib}/libOpenCL.so.1)
