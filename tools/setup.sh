# shellcheck shell=bash
# What the scripts in this folder share: the packages, and how to install and build. Source it.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# Debian 12's names.
# shellcheck disable=SC2034  # each script uses the lists that it needs
{
  program_packages=(
    g++ cmake ninja-build pkg-config
    libboost1.81-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libcli11-dev librapidcheck-dev
    libisal-dev libxxhash-dev zlib1g-dev libsnappy-dev liblz4-dev libzstd-dev libjs-chart.js
    libmimalloc-dev
  )
  test_packages=(
    libgtest-dev libgmock-dev libbenchmark-dev python3 kcat procps strace zookeeper
  )
  slow_test_packages=(clang-19 libclang-rt-19-dev python3-kazoo python3-venv)
  lint_packages=(git clang-19 clang-format-19 clang-tidy-19 shellcheck python3-venv)
}

# For the schema, the completion and the Debian package.
test_packages+=(python3-jsonschema)
slow_test_packages+=(zsh fish dpkg-dev file git)

# For the pages.
slow_test_packages+=(chromium chromium-driver python3-selenium)

# For the stock clients. Other builds of Node.js bring an npm that conflicts with Debian's.
slow_test_packages+=(openjdk-17-jdk-headless maven python3-pip postgresql)
command -v npm >/dev/null || slow_test_packages+=(npm)
command -v go >/dev/null || slow_test_packages+=(golang-go)

say() { echo "faultline: $*" >&2; }

on_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Runs a command while no other of these scripts runs one, and leaves it neither stdin nor stdout.
exclusively() (
  exec 9<"$root" </dev/null >&2
  flock 9
  "$@"
)

# Installs those of the packages that are missing. On another system it can only name them.
install_packages() {
  if ! on_debian_12; then
    [[ -x $root/build/faultline ]] ||
      say "this is not Debian 12, so install the equivalents of these yourself: $*"
    return 0
  fi
  local installed package missing=()
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>&1 || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "packages are missing, and there is no sudo. As root: apt-get install ${missing[*]}"
      return 3
    fi
    apt=(sudo "${apt[@]}")
  fi
  say "installing ${missing[*]}"
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends --no-remove "${missing[@]}"
}

configured() { [[ -f $root/build/build.ninja || -f $root/build/Makefile ]]; }

# Configures build/ with these options, and keeps the ones that it was given before.
configure() {
  if configured; then
    cmake -S "$root" -B "$root/build" --log-level=WARNING "$@"
  else
    cmake -S "$root" --preset release --log-level=WARNING "$@"
  fi
}

# build FOLDER [OPTION...]: prints nothing if all is up to date.
build() {
  local folder=$1
  shift
  cmake --build "$root/$folder" --parallel "$(nproc)" "$@" |
    sed --unbuffered -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d'
}
