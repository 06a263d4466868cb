# shellcheck shell=bash
# What building the app needs: Rust, a C compiler, the web view's libraries, Node.js and the UI's packages.

. scripts/setup/system.sh

need_rust() {
  has cargo || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  has cargo || fail "Building Assay needs Rust. Install it from https://rustup.rs, and run this again."
}

need_libraries() {
  if on_linux; then
    { has cc && pkg-config --exists webkit2gtk-4.1 dbus-1; } 2>/dev/null ||
      install_packages "a C compiler and WebKitGTK 4.1" \
        apt="build-essential pkg-config libwebkit2gtk-4.1-dev libdbus-1-dev" \
        dnf="gcc gcc-c++ make pkgconf-pkg-config webkit2gtk4.1-devel dbus-devel" \
        pacman="base-devel webkit2gtk-4.1 dbus"
  elif [ "$(uname -s)" != Darwin ]; then
    fail "These scripts are for Linux and macOS. On Windows, see docs/development.md."
  elif ! xcode-select -p >/dev/null 2>&1; then
    xcode-select --install
    fail "Run this again when Apple's command line tools have been installed."
  fi
}

# The versions that Vite runs on.
node_fits() {
  has node && has npm && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19) ? 0 : 1);'
}

# Distributions often have too old a Node.js, so the makers' build goes in .cache/, where it disturbs no other.
need_node() {
  PATH="$PWD/.cache/node/bin:$PATH"
  node_fits && return
  has curl || install_packages curl apt="curl ca-certificates" dnf=curl pacman=curl
  local from="${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/latest-v22.x" platform line checksum=(shasum -a 256)
  platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
  has sha256sum && checksum=(sha256sum)
  say "Installing Node.js 22 in .cache/node"
  line=$(curl -fsSL "$from/SHASUMS256.txt" | grep -e "-$platform\.tar\.gz$") ||
    fail "Could not get Node.js for $platform from $from. Install Node.js 22.12 or later, and run this again."
  rm -rf .cache/node .cache/node.part
  mkdir -p .cache/node.part
  curl -fSL --progress-bar -o .cache/node.tar.gz "$from/${line##* }"
  [ "$("${checksum[@]}" .cache/node.tar.gz | cut -d ' ' -f 1)" = "${line%% *}" ] ||
    fail "The download of Node.js is damaged. Run this again."
  tar -xzf .cache/node.tar.gz -C .cache/node.part --strip-components 1
  mv .cache/node.part .cache/node
  rm .cache/node.tar.gz
  hash -r
  node_fits || fail "Node.js 22 does not run on this system. Install Node.js 20.19 or later, and run this again."
}

need_ui_packages() {
  if [ ui/package-lock.json -nt ui/node_modules/.package-lock.json ]; then
    say "Installing the UI's packages"
    (cd ui && npm ci --include=dev --no-audit --no-fund)
  fi
}

need_build_tools() {
  need_rust
  need_libraries
  need_node
  need_ui_packages
}
