# Turns the pages of help that generate.sh gathers, already escaped for roff, into one man page.

function end_list() {
  if (list == "examples") print ".EE"
  list = ""
}

# The program's own page gives the sections, and each command's page is a subsection.
function heading(text) {
  end_list()
  print (page == 1 ? ".SH " toupper(text) : ".PP\n.I " text)
}

/^@ / {
  end_list()
  command = substr($0, 3)
  if (++page == 1) print ".TH " toupper(command) " 1 \"\" \"Forge " version "\" \"User Commands\"\n.nh\n.ad l"
  if (page == 2) print ".SH EACH COMMAND"
  if (page > 1) print ".SS " command
  getline
  print (page == 1 ? ".SH NAME\n" command " \\- " : "\\&") $0
  next
}

/^Usage: / {
  print (page == 1 ? ".SH SYNOPSIS" : ".PP")
  print ".B " substr($0, 8)
  next
}

/^[A-Z].*:$/ {
  heading(substr($0, 1, length($0) - 1))
  list = $0 == "Examples:" ? "examples" : "terms"
  if (list == "examples") print ".PP\n.EX"
  next
}

/^$/ {
  end_list()
  paragraph = 0
  next
}

list == "examples" {
  print "\\&" substr($0, 3)
  next
}

list == "terms" && /^  / {
  entry = substr($0, 3)
  gap = index(entry "  ", "  ")
  meaning = substr(entry, gap)
  sub(/^ +/, "", meaning)
  print ".TP\n.B " substr(entry, 1, gap - 1) "\n\\&" meaning
  next
}

{
  if (page == 1 && !described++) print ".SH DESCRIPTION"
  else if (!paragraph) print ".PP"
  paragraph = 1
  print "\\&" $0
}

END { end_list() }
