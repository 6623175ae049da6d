# COMPILER ARGUMENT...: runs the compiler, through ccache if QRIG_CCACHE names it.
# Paths in the build folder and in targets/ are made relative first, with or without ccache. The
# command is then the same in every checkout and scratch folder, and so is the object.
targets=${0%/cmake/compile.sh}
[ -L targets ] || ln -sn "$targets" targets 2>/dev/null
for argument; do
    shift
    option=${argument%%/*}
    path=${argument#"$option"}
    case $option in
    -D*) ;;
    '' | -*)
        case $path in
        "$PWD") argument=$option. ;;
        "$PWD"/*) argument=$option${path#"$PWD"/} ;;
        "$targets"/*) argument=${option}targets${path#"$targets"} ;;
        esac
        ;;
    esac
    set -- "$@" "$argument"
done
# The source comes last. In a user's folder a new header may hide an older one of the same name,
# which ccache notices only if it runs the preprocessor.
case $argument in
"${CCACHE_DIR%/*}"/*) ;;
/*) export CCACHE_NODIRECT=1 ;;
esac
exec ${QRIG_CCACHE:+"$QRIG_CCACHE"} "$@" "-ffile-prefix-map=$PWD=."
