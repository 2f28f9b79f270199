# A stand-in for the GPU Operator's chart, written for the lab. Only the names of its values are NVIDIA's.
apiVersion: v2
name: gpu-operator
version: v1.0.0
