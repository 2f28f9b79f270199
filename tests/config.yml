---
# For ansible-test: the modules and their module_utils need a Python that the controller could run on.
modules:
  python_requires: controller
