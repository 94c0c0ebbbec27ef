# Bash completion for PROGRAM. Where it offers nothing, Bash offers file names.
_PROGRAM() {
  # What may follow each command, and each option that takes a value.
  local -A follows=(
    # TABLE
  )
  local command=PROGRAM at=PROGRAM word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $at != "$command" ]]; then
      # Bash makes three words of --kind=action.
      [[ $word == = ]] || at=$command
    elif [[ ${follows["$command $word"]+known} ]]; then
      at="$command $word"
      [[ $word == -* ]] || command=$at
    fi
  done

  local typed=${COMP_WORDS[COMP_CWORD]#=}
  COMPREPLY=()
  for word in ${follows[$at]}; do
    # Options wait for a dash, so that they hide neither commands nor files.
    if [[ $word == "$typed"* && ($typed || $word != -*) ]]; then COMPREPLY+=("$word"); fi
  done
}
complete -o default -F _PROGRAM PROGRAM
