"""Reading a lesson's file. docs/teach/lessons.md describes its form."""
