# Turns the pages of help that generate.sh gathers into the table of completion.bash.

function add(key, words) {
  if (!(key in table)) keys[++count] = key
  table[key] = table[key] (table[key] == "" ? "" : " ") words
}

# The values that a meaning such as "auto, always or never" opens with, if it does.
function choices(meaning) {
  if (!match(meaning, /^[a-z-]+(, [a-z-]+)* or [a-z-]+($|;| \[)/)) return ""
  meaning = substr(meaning, 1, RLENGTH)
  gsub(/,| or|;| \[/, "", meaning)
  return meaning
}

function add_option(line, parts, term, names, i) {
  split(line, parts, /  +/)
  split(parts[2], term, " ")
  for (i = split(term[1], names, ","); i > 0; i--) {
    if (names[i] ~ /^--/) add(command, names[i])
    if (term[2] ~ /^[A-Z]+([^a-z]|$)/) add(command " " names[i], choices(parts[3]))
  }
}

/^@ / {
  command = substr($0, 3)
  page++
}
/^[^ ]/ { in_commands = /^Commands:$/ }
in_commands && /^  [a-z]/ { add(command, $1) }
/^  -/ {
  add_option($0)
  if (page == 1 && $1 !~ /--(help|version)$/) globals[++global_count] = $0
}
page > 1 && /global options/ { for (g = 1; g <= global_count; g++) add_option(globals[g]) }

END { for (k = 1; k <= count; k++) printf "    ['%s']='%s'\n", keys[k], table[keys[k]] }
