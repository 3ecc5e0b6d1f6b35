#!/bin/sh
# setup.sh PACKAGE_LIST [VENV REQUIREMENTS]
# Installs the missing Debian packages, then the Python ones into a virtual environment.
# With everything in place it uses no network and asks for no password.
set -eu
package_list=$1 venv=${2:-} requirements=${3:-}
wanted=$(sed 's/#.*//' "$package_list" | xargs)

if command -v apt-get >/dev/null; then
    missing=
    for package in $wanted; do
        dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    if [ -n "$missing" ]; then
        echo "Installing$missing"
        [ "$(id -u)" = 0 ] && as_root=env || as_root=sudo
        $as_root apt-get update -qq
        # shellcheck disable=SC2086
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
    fi
else
    echo "This system has no apt-get; it needs its own equivalents of: $wanted"
fi

[ -n "$venv" ] || exit 0
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
if ! "$venv/bin/python" -m pip install -q --no-index -r "$requirements" >/dev/null 2>&1; then
    echo "Installing $requirements into $venv"
    "$venv/bin/python" -m pip install -q --disable-pip-version-check --no-compile -r "$requirements"
fi
