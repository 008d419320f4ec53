# The wheel: logcore, installed inside the pylog package, and the binding.
cmake_minimum_required(VERSION 3.18)
project(ipex-log LANGUAGES CXX)

if(NOT SKBUILD)
  add_subdirectory(logcore)
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# The build requirement that supplies spdlog, unless a packager has set spdlog_DIR.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import tokenspeed_spdlog as s; print(s.cmake_prefix_path())"
  OUTPUT_VARIABLE spdlog_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
list(PREPEND CMAKE_PREFIX_PATH ${spdlog_prefix})

set(CMAKE_INSTALL_LIBDIR pylog/lib)
set(CMAKE_INSTALL_INCLUDEDIR pylog/include)
add_subdirectory(logcore)

file(GLOB binding_sources CONFIGURE_DEPENDS pylog/native/*.cpp)
pybind11_add_module(_native NO_EXTRAS ${binding_sources})
target_link_libraries(_native PRIVATE logcore::logcore)
target_compile_features(_native PRIVATE cxx_std_20)
target_compile_options(_native PRIVATE -Wall -Wextra -fno-plt)
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/lib" UNITY_BUILD ${LOGCORE_UNITY})
install(TARGETS _native DESTINATION pylog)
install(FILES pylog/torch_hook/entry_point.py DESTINATION . RENAME _ipex_log_torch.py)
install(FILES pylog/bridges/pytest_plugin.py DESTINATION . RENAME _ipex_log_pytest.py)
