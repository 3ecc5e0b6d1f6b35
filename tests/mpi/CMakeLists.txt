if(TARGET insonify_transport)
    # Started by pytest, on two ranks.
    add_executable(long_message long_message.c)
    target_link_libraries(long_message PRIVATE insonify_transport)
endif()
