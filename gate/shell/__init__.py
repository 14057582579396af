"""Pure: a command line in; the programs it runs and the paths it writes and reads out."""
