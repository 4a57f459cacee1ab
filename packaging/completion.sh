# shellcheck shell=bash
# Completes the commands of weft and the options of mpirun, from what the programs' help says.

_weft_complete() {
  local program=$1 word=$2 choices=""
  if [[ ${program##*/} != weft ]]; then
    [[ $word != -* ]] || choices=$("$program" --help all 2>/dev/null | cut -c1-27 | grep -E '^  -' |
      grep -oE ' --?[A-Za-z][-a-z]*')
  elif ((COMP_CWORD == 1)); then
    choices=$("$program" --help 2>/dev/null | grep -oE '^  [-a-z]+')
  elif [[ $word == -* ]]; then
    choices=$("$program" --help 2>/dev/null | grep -E "^  ${COMP_WORDS[1]} " | grep -oE -- '--[-a-z]+')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o bashdefault -o default -F _weft_complete weft {mpirun,mpiexec}{,.weft} oshrun
