"""Reading a lesson's file. docs/lessons.md describes its form."""
