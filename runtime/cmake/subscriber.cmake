# libxpurt_subscriber.so, which `pylog run --sycl` has SYCL load into other people's programs. It
# links neither SYCL nor oneDNN, so that they keep their own.
file(GLOB subscriber_sources CONFIGURE_DEPENDS subscriber/*.cpp)
add_library(xpurt_subscriber MODULE ${subscriber_sources})
target_include_directories(xpurt_subscriber SYSTEM PRIVATE ${intel_lib}/../include)
target_include_directories(xpurt_subscriber PRIVATE include)
target_compile_options(xpurt_subscriber PRIVATE -Wall -Wextra)
target_link_libraries(xpurt_subscriber PRIVATE logcore::logcore ${intel_lib}/libxptifw.so.1)
target_link_options(xpurt_subscriber PRIVATE LINKER:-z,nodelete)
get_target_property(rpath xpurt INSTALL_RPATH)
set_target_properties(xpurt_subscriber PROPERTIES INSTALL_RPATH "${rpath}")
install(TARGETS xpurt_subscriber DESTINATION lib)
