# SILENCE LOCK PROGRAM ARGUMENT...: runs the agent, once no other is running.
silence=$1
exec 9>"$2" || exit
shift 2
# An agent that has lost its connection ends within SILENCE seconds.
if ! flock -w $((silence + 10)) 9; then
    echo busy
    exit
fi
echo free
tethered "$silence" "$@"
