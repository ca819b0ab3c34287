# shellcheck shell=bash
# Completion for cl2cm. The options come from its own help text, so they cannot go stale.

_cl2cm_offer() { mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}"); }

_cl2cm() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} i
  COMPREPLY=()
  for ((i = 2; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((COMP_CWORD == i + 1)); then
      _cl2cm_offer -c
    fi
    return
  done
  if ((COMP_CWORD == 1)); then
    _cl2cm_offer -W 'translate compile check run diff replay doctor --help --version'
    return
  fi
  case $previous in
    --backend) _cl2cm_offer -W 'auto cpu cm level-zero cm-emu intel-emu sim' ;;
    --gpu) _cl2cm_offer -W 'skl icllp tgllp dg2 mtl bmg lnl ptl' ;;
    --target) _cl2cm_offer -W 'cpu skl icllp tgllp dg2 mtl bmg lnl ptl' ;;
    --cpu) _cl2cm_offer -W 'host sse2 sse4 avx2 avx512 neon' ;;
    --reference) _cl2cm_offer -W "cpu cm level-zero cm-emu intel-emu sim $(basename -s .icd /etc/OpenCL/vendors/*.icd)" ;;
    --dump | --override | --save) _cl2cm_offer -d ;;
    *)
      [[ $current == -* ]] || return 0
      _cl2cm_offer -W "$(cl2cm "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^ +-[^ ]+' | tr ',' ' ')"
      ;;
  esac
}

complete -o default -o filenames -F _cl2cm cl2cm
