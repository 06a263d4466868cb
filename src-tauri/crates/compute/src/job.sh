# shellcheck shell=sh
# Runs in a job's folder, with no app: `launch` hands the job over, and `task` is what Slurm starts.
# ./settings gives kind, tasks, seconds, login and run, and the functions link_inputs and submit.
# shellcheck disable=SC2154,SC1091

. ./settings
mark="JOB_FOLDER=$PWD/work"

# A reader sees all of a file, or none of it.
record() { printf '%s\n' "$2" >"draft.$1.$$" && mv -f "draft.$1.$$" "$1"; }

reject() {
  mv refusal rejected
  exit 1
}

# How many processes the system has killed for want of memory, in this control group.
memory_kills() {
  sed -n 's/^oom_kill //p' "/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/memory.events"
} 2>/dev/null

# What a task started: its descendants, and on Linux also those that have left them, which still carry the mark.
family() {
  ps -A -o pid= -o ppid= -o pgid= -o stat= | awk -v top="$1" '
    $4 !~ /^Z/ { parent[$1] = $2; if ($1 == top || $3 == top) kin[$1] }
    END {
      do { more = 0; for (pid in parent) if (!(pid in kin) && parent[pid] in kin) { kin[pid]; more = 1 } } while (more)
      for (pid in kin) print pid
    }'
  grep -lF "$mark" /proc/[0-9]*/environ | cut -d / -f 3
} 2>/dev/null

# shellcheck disable=SC2046,SC2086
end_family() {
  members=$(family "$1")
  kill -s TERM -- "-$1" $members
  for _ in 1 2 3 4 5; do
    [ -n "$(family "$1")" ] || break
    sleep 1
  done
  kill -s KILL -- "-$1" $(family "$1")
} 2>/dev/null

# start TASK [COMMAND]: becomes the user's script.
start() {
  task=$1
  shift
  [ "$task" = main ] || export SLURM_ARRAY_TASK_ID="$task"
  # shellcheck disable=SC2086
  exec "$@" env PYTHONUNBUFFERED=1 "$mark" "$(command -v bash || echo sh)" $login -c "$run" script </dev/null >>"log.$task" 2>&1
}

begin() {
  [ -e started ] || record started "$(date +%s)"
  : >>"log.$1"
}

finish() {
  record ended "$(date +%s)"
  record "exit.$1" "$2"
}

# The tasks of a plain shell run one after another, each in a process group of its own.
supervise() {
  begin "$1"
  before=$(memory_kills) deadline=$(($(date +%s) + seconds))
  if command -v setsid >/dev/null; then
    start "$1" setsid &
  else
    set -m
    start "$1" &
    set +m
  fi
  child=$!
  (
    while kill -0 "$child"; do
      [ "$seconds" = 0 ] || [ "$(date +%s)" -le "$deadline" ] || echo timed_out >"stop.$1"
      [ ! -e cancel ] || echo cancelled >"stop.$1"
      [ ! -e "stop.$1" ] || { end_family "$child"; exit; }
      sleep 1
    done
  ) &
  wait "$child"
  code=$? why=$(cat "stop.$1")
  [ -n "$why" ] || [ "$code" != 137 ] || [ "$before" = "$(memory_kills)" ] || why=out_of_memory
  end_family "$child"
  finish "$1" "$code $why"
}

case $1 in
  launch)
    { mkdir -p work && chmod +x script && link_inputs; } 2>refusal || reject
    if [ "$kind" = slurm ]; then
      [ ! -e cancel ] || exit 0
      id=$(submit 2>refusal) || reject
      id=$(printf '%s\n' "$id" | sed -n 's/^\([0-9][0-9]*\)\(;.*\)\{0,1\}$/\1/p' | tail -n 1)
      [ -z "$id" ] || record id "$id"
      [ ! -e cancel ] || scancel "$id"
    else
      record id $$
      for each in $tasks; do [ -e cancel ] || supervise "$each"; done
    fi
    ;;
  task)
    # `sbatch` can report a failure and have queued the job all the same.
    [ ! -e rejected ] && [ ! -e cancel ] || exit 1
    [ -e id ] || record id "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}"
    task=main
    [ "$tasks" = main ] || task=$SLURM_ARRAY_TASK_ID
    # Slurm signals every process. This one stays to record how the script ended.
    trap : TERM
    begin "$task"
    (start "$task")
    code=$?
    finish "$task" "$code"
    exit "$code"
    ;;
esac
