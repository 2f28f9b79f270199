---
minor_changes:
  - A module that refuses a setting names its own option, and not the role's ``gpu_`` variable.
