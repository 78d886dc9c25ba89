# The nearfit command.
