# Starts run.py with a Python that the pull request cannot have supplied or steered. Only the
# shell's builtins are safe until then. environment.py deals with the other variables.
set -euo pipefail
project=$PWD
workspace=${GITHUB_WORKSPACE:-$PWD}

# Whether an absolute path stays out of the workspace, also where links lead it.
is_outside() {
  [[ $1 == /* && $1 != /proc/* ]] || return 1
  local path=$1
  [[ -d $path ]] && path=$(cd -P "$path" && echo "$PWD")
  for path in "$path" "$1"; do
    while [[ $path ]]; do
      [[ $path -ef $workspace ]] && return 1
      path=${path%/*}
    done
  done
  return 0
}

# These decide which Python starts, and what it loads before its first line.
for name in PATH LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT DYLD_LIBRARY_PATH DYLD_INSERT_LIBRARIES; do
  [[ ${!name:-} ]] || continue
  export "GATE_JOB_$name=${!name}"
  IFS=: read -ra entries <<<"${!name}"
  kept=
  for entry in "${entries[@]}"; do
    if is_outside "$entry"; then kept=$kept${kept:+:}$entry; fi
  done
  export "$name=$kept"
done

# A version manager would choose the Python by a file in the current folder.
cd "$RUNNER_TEMP"
if ! python=$(type -P python3 || type -P python); then
  echo "::error title=gate::gate needs a Python outside the workspace. Add actions/setup-python."
  exit 2
fi
# -I ignores PYTHONPATH and its kin. -S ignores an editable install of the project.
exec "$python" -I -S -B "$GITHUB_ACTION_PATH/action/run.py" "$project"
