"""The functions behind `import qrig` and the command line."""
