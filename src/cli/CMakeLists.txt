file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main.c$")
add_library(insonify_commands OBJECT ${sources})
target_link_libraries(insonify_commands PUBLIC insonify_core insonify_doctor insonify_plot)
add_executable(insonify main.c)
target_link_libraries(insonify PRIVATE insonify_commands)
set_target_properties(insonify PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The names that k-Wave's clients look for. Copies, because clients resolve links and the name picks the device.
foreach(name kspaceFirstOrder-OMP kspaceFirstOrder-CUDA)
    set(copy ${PROJECT_BINARY_DIR}/${name}${CMAKE_EXECUTABLE_SUFFIX})
    add_custom_command(TARGET insonify POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:insonify> ${copy} BYPRODUCTS ${copy})
endforeach()
