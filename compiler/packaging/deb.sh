#!/bin/sh
# deb.sh FOLDER VERSION: turns a folder that `make install` filled into a package beside it.
set -eu
umask 022
cd "$1"
strip usr/bin/bakeprop
gzip -9n usr/share/man/man1/bakeprop.1

# dpkg-shlibdeps insists on the control file of a source package. It should see the system's own
# libgomp, and not one that came with a C compiler from elsewhere.
mkdir debian DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O -l"/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)" usr/bin/bakeprop)
rm -r debian

cat >DEBIAN/control <<END
Package: bakeprop
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The bakeprop project}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk usr | cut -f1)
Depends: ${libraries#*=}, gcc, libc6-dev, libcsv-dev, libjansson-dev, libutf8proc-dev, zlib1g-dev
Recommends: gcc (>= 4:16), make
Suggests: libopenmpi-dev, openmpi-bin
Section: devel
Priority: optional
Description: compiler from neural networks to C
 bakeprop compiles a short description of a neural network into C that trains
 it on a CPU, and exports the trained model as C with no dependencies.
END
chmod 755 .
dpkg-deb --root-owner-group -Zgzip --build . ..
rm -r "$PWD"
