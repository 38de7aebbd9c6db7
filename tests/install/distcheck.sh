#!/bin/sh
# Builds the last commit from a clone, installs it both ways, removes the clone, and uses both.
set -eu
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD DESTDIR
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

git clone --quiet "file://$PWD" "$work/clone"
make --silent -C "$work/clone" -j"$(nproc)" install PREFIX="$work/installed"
make --silent -C "$work/clone" dist deb DIST_DIR="$work"
tar -C "$work" -xf "$work"/bakeprop-*.tar.gz
diff -r -x .git -x build "$work/clone" "$work"/bakeprop-*/
rm -rf "$work/clone" "$work"/bakeprop-*/

dpkg-deb --extract "$work"/bakeprop_*.deb "$work/unpacked"
sh tests/install/use.sh "$work/installed"
sh tests/install/use.sh "$work/unpacked/usr"
echo 'The clone, the archive and the package are sound.'
