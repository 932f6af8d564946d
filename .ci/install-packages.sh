# install_packages NAME...: install the Debian packages that are missing.
install_packages() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local sudo
    sudo=$([[ $EUID == 0 ]] || echo sudo)
    $sudo apt-get -qq update
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null
}
