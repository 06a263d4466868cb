# shellcheck shell=bash
# Installs system packages with whichever of apt, dnf, pacman and Homebrew is here.

say() { printf '\n==> %s\n' "$*" >&2; }
fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
has() { command -v "$1" >/dev/null; }
on_linux() { [ "$(uname -s)" = Linux ]; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "There is no sudo here. Ask an administrator to run: $*"
  fi
}

# install_packages WHAT apt="A B" dnf="C" pacman="D" brew="E"
install_packages() {
  local what=$1 installer=brew choice names=()
  shift
  if on_linux; then
    for choice in pacman dnf apt; do has "$choice" && installer=$choice; done
  fi
  for choice in "$@"; do
    if [ "${choice%%=*}" = "$installer" ]; then read -r -a names <<<"${choice#*=}"; fi
  done
  if ! has "$installer" || [ ${#names[@]} = 0 ]; then
    fail "Could not install $what on this system. Install it yourself, and run this again. Its names elsewhere: $*"
  fi
  say "Installing $what: ${names[*]}"
  case $installer in
    apt)
      # One unreachable third-party source fails the update, and need not stop the install.
      [ -n "${apt_updated:-}" ] || as_root apt-get update -qq || true
      apt_updated=yes
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${names[@]}"
      ;;
    dnf) as_root dnf install -y "${names[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${names[@]}" ;;
    brew) brew install "${names[@]}" ;;
  esac
}
