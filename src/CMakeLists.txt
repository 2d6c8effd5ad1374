file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.cc)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.cc)
list(REMOVE_ITEM library_sources ${program_sources})
add_library(profmill_library STATIC ${library_sources})
set_target_properties(profmill_library PROPERTIES OUTPUT_NAME profmill EXPORT_NAME profmill)
target_compile_features(profmill_library PUBLIC cxx_std_20)
target_include_directories(profmill_library 
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include> PRIVATE .)
target_include_directories(profmill_library SYSTEM PRIVATE ${simde_headers})
target_compile_definitions(profmill_library PRIVATE XXH_INLINE_ALL)
target_link_libraries(profmill_library PRIVATE
  "$<BUILD_INTERFACE:${libarchive}>" $<INSTALL_INTERFACE:archive>
  Boost::iostreams fmt::fmt PkgConfig::profmill_libraries TBB::tbb Zydis iberty
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The HTML report's style and script ship inside the library.
foreach(asset css js)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/report/assets/report.${asset})
  file(READ ${file} report_${asset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(report/assets/assets.h.in generated/report_assets.h @ONLY)
target_include_directories(profmill_library SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(profmill ${program_sources})
set_target_properties(profmill PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(profmill PRIVATE .)
target_include_directories(profmill SYSTEM PRIVATE ${toml_headers})

if(PROFMILL_MIMALLOC)
  # First on the link line, so that it replaces malloc for every library.
  find_package(mimalloc REQUIRED)
  target_link_libraries(profmill PRIVATE mimalloc)
  target_compile_definitions(profmill PRIVATE PROFMILL_MIMALLOC)
endif()
target_link_libraries(profmill PRIVATE profmill_library fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)

include(cmake/install.cmake)
