#!/usr/bin/env bash
# Installs Regrade in each of the ways that the manual gives, and uses it away from the checkout.
# The clone, and the archive and package made from it, hold what is committed.
#
#   tests/package.sh BUILD
# shellcheck source=tests/programs/media.sh
source "$(dirname "$0")/programs/media.sh"
build=$(realpath "$1")
unset LD_LIBRARY_PATH GST_PLUGIN_PATH REGRADE_MODULE_PATH PKG_CONFIG_PATH

# works PREFIX
works() {
  local libraries
  libraries=$(dirname "$(find "$1" -name libregrade.so)")
  export PATH=$1/bin:/usr/bin:/bin GST_REGISTRY=$scratch/registry.bin
  ldd "$1/bin/regrade" | grep -cF "=> $1/" | grep -x 1
  talkie in.mp4
  regrade enhance in.mp4 out.mp4
  intact in.mp4 out.mp4
  regrade-train --help
  regrade-camera --help | grep -e --exposure
  ldd "$1/bin/regrade-camera" | grep -cF "=> $1/" | grep -x 2
  find "$1/share" -name 'regrade-camera.1*' -exec man --warnings -l {} + 2>warnings | grep -c loopback
  test ! -s warnings
  GST_PLUGIN_PATH=$libraries/gstreamer-1.0 gst-launch-1.0 videotestsrc num-buffers=2 ! lpfenhance ! cairunfilter ! fakesink
  find "$1/share" -name 'regrade.1*' -exec man --warnings -l {} + 2>warnings | grep -c unfilter
  test ! -s warnings -a -s "$1/share/bash-completion/completions/regrade"

  sed "s,^prefix=.*,prefix=$1," "$libraries/pkgconfig/regrade.pc" >regrade.pc
  # shellcheck disable=SC2046
  cc "$root/examples/pipe.c" -o pipe $(PKG_CONFIG_PATH=. pkg-config --cflags --libs regrade)
  same 12 "$(head -c 12 /dev/zero | LD_LIBRARY_PATH=$libraries ./pipe 2 2 | wc -c)"
}

# With or without a GPU, the loader says which files it tries, and the module must find the rest.
finds_module() {
  LD_DEBUG=libs "${@:2}" >loader 2>&1 || true
  grep "trying file=.*/lib$1.so" loader | tail -n 1 | cut -d= -f2 >module
  test -f "$(<module)"
  ldd "$(<module)" | grep 'libregrade.* not found' && false
  grep -F "$PWD/" module
}

from_this_build() {
  meson install -C "$build" --no-rebuild --destdir "$PWD/staged"
  works "$(dirname "$(find "$PWD/staged" -name bin)")"
  [[ -f $build/engine/libregrade-cuda.so ]] || return 0
  mkdir photos
  clip photos/%02d.png -vf scale=160:160 -r 40
  finds_module regrade-cuda regrade enhance --backend cuda in.mp4 gpu.mp4
  [[ ! -f $build/engine/libregrade-cudnn.so ]] || find staged -name libregrade-cudnn.so | grep .
  finds_module regrade-train-cuda regrade-train lpf-video --cuda --photos photos --steps 1 --output model
}

from_a_clone() {
  git clone -q "file://$(git -C "$root" rev-parse --absolute-git-dir)" clone
  meson setup clone/build clone --prefix "$PWD/prefix" -Dcuda=disabled -Dtests=false -Doptimization=1
  meson install -C clone/build
  meson dist -C clone/build --no-tests
  mv clone/build/meson-dist/regrade-*.tar.xz "$scratch"
  rm -rf clone
  works "$PWD/prefix"
}

from_the_archive_and_its_package() {
  tar xf "$scratch"/regrade-*.tar.xz
  (cd regrade-*/ && DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage -b --no-sign -Ppkg.regrade.nocuda)
  same "regrade-$(dpkg-deb -f regrade_*.deb Version)" "$(echo regrade-*)"
  rm -rf regrade-*/
  apt-get install --simulate ./regrade_*.deb
  dpkg-deb -f regrade_*.deb Depends | grep liborc | grep libavcodec
  dpkg-deb -x regrade_*.deb unpacked
  works "$PWD/unpacked/usr"
}

check 'meson install' from_this_build
check 'a clone' from_a_clone
check 'the Debian package, built from the meson dist archive' from_the_archive_and_its_package
finish
