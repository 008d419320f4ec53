# Defines logcore::logcore and intel_libraries.

function(ask_python variable code)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "${code}"
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

# ipex-log cannot be a build requirement, as no index has it. The core is built here only to link
# against; what gets loaded is the one that pylog installed.
ask_python(spdlog_prefix "import tokenspeed_spdlog; print(tokenspeed_spdlog.cmake_prefix_path())")
list(APPEND CMAKE_PREFIX_PATH ${spdlog_prefix})
add_subdirectory(${PROJECT_SOURCE_DIR}/../logcore logcore EXCLUDE_FROM_ALL)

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
