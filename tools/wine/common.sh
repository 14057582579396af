# Shared by the scripts in this folder. Each takes the folder that holds Wine's files first.
folder=$(realpath -m "$1")
shift
drive=$folder/prefix/drive_c
export WINEPREFIX=$folder/prefix WINEDEBUG=${WINEDEBUG:--all}
export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d'

# Runs a command with no network, no display, a home of its own and UTF-8 file names.
#
# Debian's Wine has no preloader to reserve the addresses that Windows needs. If Linux puts the heap
# at a random place, it now and then covers one of them, and that process dies before it starts.
isolated() {
  local unshare=(unshare -n)
  [ "$(id -u)" = 0 ] || unshare=(unshare -cn)
  "${unshare[@]}" setarch --addr-no-randomize \
    env -i PATH="$PATH" HOME="$folder/home" LC_ALL=C.UTF-8 \
    WINEPREFIX="$WINEPREFIX" WINEDEBUG="$WINEDEBUG" WINEDLLOVERRIDES="$WINEDLLOVERRIDES" \
    WINEPATH='C:\Python;C:\Python\Scripts;C:\Python\Library\bin;C:\Git\cmd' "$@"
}

# Wine's services start first. Otherwise they would inherit a program's output and keep it open.
boot() (
  exec </dev/null >/dev/null 2>&1 9>"$folder/lock"
  flock 9
  if isolated wineserver -p60 9>&-; then isolated wine wineboot 9>&-; fi
)

# Runs a Windows program. Its output goes through pipes, since Wine cannot write to every file.
in_wine() {
  boot
  { isolated wine "$@" </dev/null 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat
}

stop_wine() {
  wineserver -k || true
  wineserver -w
}
