# shellcheck shell=bash
# What running Assay as a Windows program on Linux needs: Wine, a linker, Rust's sources, and a Python for Windows.

windows=x86_64-pc-windows-gnu
conda_rust=1.96.0 # As in scripts/cross-check, whose toolchain this shares.

need_wine() {
  has micromamba || fail "Rust's sources and a Python for Windows come from conda-forge. Install micromamba."
  { has wine && has x86_64-w64-mingw32-gcc; } ||
    install_packages "Wine and a C compiler for Windows" \
      apt="wine wine64 gcc-mingw-w64-x86-64-win32" dnf="wine-core mingw64-gcc" pacman="wine mingw-w64-gcc"
  export WINEPREFIX="$PWD/.cache/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
  export LC_ALL=C.UTF-8 # Wine names files in the locale's encoding.
  local random="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  say "Starting Wine in .cache/wine"
  mkdir -p "$WINEPREFIX"
  # Started by a test, Wine's services would start anew for each one, and hold its output open.
  {
    wineserver --persistent=600 || true
    wine winecfg -v win10
  } </dev/null >/dev/null 2>&1 || fail "Wine did not start. Remove .cache/wine, and run this again."
  trap 'wineserver --kill' EXIT # Only the server of this folder.
  # Rust's standard library takes its random numbers from a library that Wine 8 lacks.
  [ -f "$random" ] || x86_64-w64-mingw32-gcc -shared -o "$random" -xc - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
C
}

# conda-forge has no standard library for this target, so Cargo builds one from its sources.
need_windows_rust() {
  local toolchain="$PWD/.cache/cross" verb=create object
  local libraries="$toolchain/lib/rustlib"
  if [ ! -d "$libraries/src" ]; then
    say "Installing Rust $conda_rust with its sources in .cache/cross"
    [ ! -d "$toolchain" ] || verb=install
    micromamba "$verb" --quiet -y -p "$toolchain" -c conda-forge "rust=$conda_rust" "rust-src=$conda_rust"
  fi
  # `File::unlock` unlocks twice and expects the second to fail. Wine 8 gives that failure another code than Windows.
  local files="$libraries/src/rust/library/std/src/sys/fs/windows.rs"
  if grep -q 'err.raw_os_error() == Some(c::ERROR_NOT_LOCKED as i32)' "$files"; then
    sed -i 's/err.raw_os_error() == Some(c::ERROR_NOT_LOCKED as i32)/matches!(err.raw_os_error(), Some(158 | 33))/' "$files"
  fi
  PATH="$toolchain/bin:$PATH"
  export RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
  mkdir -p "$libraries/$windows/lib"
  for object in rsbegin rsend; do
    [ -f "$libraries/$windows/lib/$object.o" ] || rustc --target "$windows" --emit=obj \
      -o "$libraries/$windows/lib/$object.o" "$libraries/src/rust/library/rtstartup/$object.rs"
  done
}

# Wine 8's C library lacks functions that NumPy 2 calls.
need_windows_python() {
  local prefix="$PWD/.cache/windows-python" version=3.12
  local packages=(cloudpickle colorama ipython joblib matplotlib nbformat 'numpy<2' openpyxl 'pandas<3' plotly psutil
    pytest tqdm tzdata)
  export windows_python="$prefix/python.exe"
  [ "$(cat "$prefix/packages.txt" 2>/dev/null)" != "${packages[*]}" ] || return 0
  say "Installing Python $version for Windows in .cache/windows-python"
  rm -rf "$prefix"
  micromamba create --quiet -y --platform win-64 -p "$prefix" -c conda-forge "python=$version"
  python3 -m pip install --quiet --disable-pip-version-check --no-warn-conflicts --no-compile --only-binary :all: \
    --platform win_amd64 --python-version "$version" --target "$prefix/Lib/site-packages" "${packages[@]}"
  # Wine 8 lacks this function too, and `shutil` can do without.
  echo 'import _winapi; del _winapi.CopyFile2' >"$prefix/Lib/site-packages/wine.pth"
  echo "${packages[*]}" >"$prefix/packages.txt"
}
