#!/bin/sh
# Stands in front of `go` or `cargo` on PATH. It takes gate out of the environment, so that no test
# sees it, and asks `go test` to name each test and to count the changed packages' statements.
program=${0##*/}
scratch=${0%/bin/*}

# without VARIABLE ENTRY SEPARATOR
without() {
  eval "value=\${$1-}"
  case $3$value$3 in
    "$3$2$3") unset "$1" ;;
    *"$3$2$3"*)
      value=$3$value$3
      value=${value%%"$3$2$3"*}$3${value#*"$3$2$3"}
      value=${value#"$3"}
      export "$1=${value%"$3"}"
      ;;
  esac
}

without PATH "$scratch/bin" :
# The subcommand may follow `go -C FOLDER` or `cargo +TOOLCHAIN`.
case ${1-} in -C) at=3 job=${3-} ;; -C=* | +*) at=2 job=${2-} ;; *) at=1 job=${1-} ;; esac
case $job in test | t) ;; *) exec "$program" "$@" ;; esac

without PYTHONPATH "$scratch/python" :
without NODE_OPTIONS "--require \"$scratch/node_modules/gate_node_probe.cjs\"" " "
unset GATE_RUNNERS
if [ "$program" != go ]; then exec "$program" "$@"; fi

: >"$scratch/go.verbose"
# go wants `-C` before any other flag.
case $at:${2-} in 1:-C) at=3 ;; 1:-C=*) at=2 ;; esac
if [ -f "$scratch/go.chosen" ]; then chosen=-run=$(cat "$scratch/go.chosen"); else chosen=; fi

# The project's own coverage flags decide its figures, so gate adds only what changes none of them.
record=$scratch/lines/go.$$ profile= packages= own= previous= reach=own
if [ -s "$scratch/lines/go.packages" ]; then
  profile=-coverprofile=$record.all
  packages=-coverpkg=$(cat "$scratch/lines/go.packages")
  set -f
  for word in $(go env GOFLAGS) "$@"; do
    case $previous in -coverprofile | --coverprofile) own=$word ;; esac
    case $word in -coverprofile=* | --coverprofile=*) own=${word#*=} ;; esac
    case $word in -cover* | --cover*) packages= ;; esac
    case $word in -coverpkg* | --coverpkg*) reach=some ;; esac
    previous=$word
  done
  if [ -z "$packages" ]; then profile=-coverprofile=$record.$reach; fi
  # Without this tool, which some toolchains lack, counting fails a package that has no tests.
  if [ -n "$own" ] || ! go tool -n covdata >/dev/null 2>&1; then profile= packages=; fi
fi

for word; do
  shift
  set -- "$@" "$word"
  at=$((at - 1))
  if [ "$at" = 0 ]; then set -- "$@" -v ${chosen:+"$chosen"} ${profile:+"$profile"} ${packages:+"$packages"}; fi
done
if [ -z "$own" ]; then exec go "$@"; fi
go "$@"
status=$?
cp "$own" "$record.$reach" 2>/dev/null
exit "$status"
