#!/bin/sh
# check.sh PROGRAM
# Fails unless a program or library needs only the C library, of glibc 2.28 at most, and none of its networking.
set -eu
program=$1 status=0

refuse() {
    [ -z "$2" ] || {
        echo "$program $1: $(echo "$2" | xargs)" >&2
        status=1
    }
}

dynamic=$(readelf --wide --dynamic "$program")
symbols=$(readelf --wide --dyn-syms "$program")
refuse "needs other libraries than the C library" "$(echo "$dynamic" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' |
    grep -Ev '^(lib(c|m|dl|rt|pthread)\.so|ld-linux)')"
refuse "names folders of the build machine" "$(echo "$dynamic" | sed -n 's/.*(R[UN]*PATH).*\[\(.*\)\]/\1/p')"
refuse "needs a glibc newer than 2.28" "$(echo "$symbols" | grep -Eo '\w+@GLIBC_2\.(29|[3-9][0-9])')"
refuse "calls the network" "$(echo "$symbols" | grep -Ewo 'socket|connect|getaddrinfo|gethostbyname')"
exit $status
