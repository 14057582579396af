"""Copilot in VS Code, which runs Copilot CLI's hooks, and Claude Code's if it is told to."""
