# Not Zephyr: an imitation of the parts that qrig uses, which builds a Linux program.
manifest:
  self:
    path: zephyr
    west-commands: scripts/west-commands.yml
