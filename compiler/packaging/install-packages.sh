#!/bin/sh
# Installs those of the named Debian packages that are missing.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get, so nothing is installed. On Debian this needs: $*"
    exit 0
fi

missing=
for package; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
        grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" != 0 ]; then
    sudo=$(command -v sudo) || {
        echo "There is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    }
fi

echo "Installing${sudo:+ with sudo}:$missing"
$sudo apt-get -qq update
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
