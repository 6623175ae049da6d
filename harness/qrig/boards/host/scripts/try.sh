# PROGRAM: the agent leaves at once without input, so this fails only if it cannot start.
"$1" </dev/null >/dev/null
