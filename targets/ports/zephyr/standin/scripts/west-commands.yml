west-commands:
  - file: scripts/west_build.py
    commands:
      - name: build
        class: Build
        help: compile an application against the stand-in
