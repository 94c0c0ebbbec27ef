"""The failing program. It should print the value of the orders on its standard input, which is 46."""

import sys

rows = [line.split(",") for line in sys.stdin]
print(sum(int(row[1]) * int(row[2]) for row in rows[1:]))
