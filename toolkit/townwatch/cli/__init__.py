"""The `tw` command: one thin file for each subcommand."""
