---
# The VM starts, and its PCI bus has no GPU.
guest: {gpus: 0}
