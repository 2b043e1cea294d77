# Completion for regrade. The options and their values come from its --help.
# shellcheck shell=bash

_regrade() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=

  # Bash takes the = of --view=split for a word of its own.
  if [[ $word == = ]]; then
    word=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if ((COMP_CWORD == 1)); then
    choices='enhance unfilter inspect eval bench --help --version'
  elif [[ $word == -* ]]; then
    choices=$(regrade "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    choices=$(regrade "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE "s/^ +$previous=([a-z|]+) .*/\1/p" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" || true)
}

complete -o default -F _regrade regrade
