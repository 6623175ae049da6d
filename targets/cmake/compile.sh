# COMPILER ARGUMENT...: runs the compiler, through ccache if QRIG_CCACHE names it.
# Paths in the build folder and in targets/ are made relative first, with or without ccache. The
# command is then the same in every checkout and scratch folder, and so is the object.
targets=${0%/cmake/compile.sh}
[ -L targets ] || ln -sn "$targets" targets 2>/dev/null
for argument; do
    shift
    case $argument in
    *"$PWD"/*) argument=${argument%%"$PWD"/*}${argument#*"$PWD"/} ;;
    *"$targets"/*) argument=${argument%%"$targets"/*}targets/${argument#*"$targets"/} ;;
    -I"$PWD") argument=-I. ;;
    esac
    set -- "$@" "$argument"
done
exec ${QRIG_CCACHE:+"$QRIG_CCACHE"} "$@" "-ffile-prefix-map=$PWD=."
