# shellcheck shell=sh
# The functions that Assay loads into a shell when it connects. All output is for the app to read.
# shellcheck disable=SC2016

unset CDPATH SQUEUE_PARTITION SQUEUE_ACCOUNT SQUEUE_NAMES SQUEUE_QOS SQUEUE_ARRAY

# Many clusters put Slurm on the PATH of login shells only.
if ! command -v sbatch >/dev/null 2>&1 && [ -n "${SSH_CONNECTION:-}" ]; then
  eval "$(bash -lc 'command -v sbatch >/dev/null && printf "\n@export PATH=%q ${SLURM_CONF:+SLURM_CONF=%q}\n" "$PATH" ${SLURM_CONF:+"$SLURM_CONF"}' \
    </dev/null 2>/dev/null | sed -n 's/^@export /export /p')"
fi

# alive FILE JOB: the process that FILE names still works for JOB. Of another login node, nothing can be known.
alive() {
  read -r pid host 2>/dev/null <"$1" || return 1
  [ "$host" = "$(uname -n)" ] || return 2
  if [ -d /proc/self ]; then tr '\0' ' ' <"/proc/$pid/cmdline"; else ps -ww -o args= -p "$pid"; fi 2>/dev/null | grep -qF "$2"
}

# launch JOB: in the job's folder. However often this runs, only one process gets the claim. That one is detached, so
# nothing that happens to the app or the connection stops it between the claim and the submission.
launch() {
  start='echo "$$ $(uname -n)" >"claim.$$" || exit
    ln "claim.$$" claim || (set -C; cat "claim.$$" >claim) || exit
    rm -f "claim.$$"
    if tar -xf parcel.tar 2>refusal; then rm -f parcel.tar; exec sh ./job.sh launch "$0"; fi
    mv refusal rejected'
  if command -v setsid >/dev/null; then
    (setsid sh -c "$start" "$1" </dev/null >/dev/null 2>&1 &)
  else
    (set -m; nohup sh -c "$start" "$1" </dev/null >/dev/null 2>&1 &)
  fi
  for pause in 0.02 0.1 0.3 1 1 2 5 10; do
    [ -e claim ] && return
    sleep "$pause" 2>/dev/null || sleep 1
  done
  echo "Nothing could be started in $PWD."
  return 1
}

# look FOLDER JOB. The process comes first: if it has gone, the files are final.
look() (
  echo "job $2"
  cd "$1" 2>/dev/null || { echo "gone"; exit 0; }
  alive claim "$2"
  case $? in 0) echo "alive" ;; 2) echo "elsewhere" ;; esac
  [ ! -f id ] || echo "id $(cat id)"
  [ ! -f started ] || echo "started $(cat started)"
  [ ! -f ended ] || echo "ended $(cat ended)"
  [ ! -f rejected ] || { echo "rejected"; head -n 8 rejected | sed 's/^/note /'; }
  grep '' /dev/null exit.* 2>/dev/null | sed 's/^exit\./exit /'
  wc -c log.* 2>/dev/null | sed -n 's/^ *\([0-9]*\) log\./log \1 /p'
  grep -hiE 'error|\*\*\*' notes.* 2>/dev/null | tail -n 8 | cut -c 1-400 | sed 's/^/note /'
)

# What `find` runs, in the working folder. For each file: its size, where it comes from, and its name. An input that the
# job left alone has the time that all of the parcel had.
describe='top=$(pwd -P)
  for file; do
    cd -P "$top/${file%/*}" || continue
    real=$PWD/
    cd "$top" || exit
    if [ -h "$file" ]; then [ -e "$file" ] || continue; real=$(readlink -f "$file"); fi
    case $real in "$top"/*) origin=new ;; *) origin=elsewhere ;; esac
    if [ $origin = elsewhere ] || [ ! -f "$file" ]; then printf "0 elsewhere %s\000" "$file"; continue; fi
    [ "$file" -nt ../script ] || [ "$file" -ot ../script ] || origin=old
    printf "%s %s %s\000" $(wc -c <"$file" || echo 0) $origin "$file"
  done'

# found TEST...: describes the files and links that `find` gives.
found() {
  find "$@" '(' -type f -o -type l ')' -exec sh -c "$describe" sh {} + 2>/dev/null
}

# outputs PATTERN: a name that exists is meant as it is. With IFS empty, a pattern is expanded and nothing else is.
outputs() (
  IFS=
  # shellcheck disable=SC2086
  if [ -e "./$1" ]; then set -- "./$1"; else set -- ./$1; fi
  top=$(pwd -P)
  for start; do
    # A link to a folder is followed if that is the job's own.
    if [ -h "$start" ]; then case $(cd "$start" 2>/dev/null && pwd -P)/ in "$top"/*) start=$start/. ;; esac; fi
    printf '%s\000' "$start"
  done | xargs -0 sh -c 'exec find "$@" "(" -type f -o -type l ")" -exec sh -c "$0" sh {} +' "$describe" 2>/dev/null
)
