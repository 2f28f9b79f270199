<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gpuproof" tests="1" failures="0" errors="0" time="8.140">
  <testsuite name="gpuproof.stress" tests="1" failures="0" errors="0" time="8.140" skipped="0" timestamp="2026-12-26T09:25:51">
    <properties>
      <property name="verdict" value="pass" />
      <property name="id" value="20261226-092551-aa2e" />
      <property name="name" value="gpu-compute" />
      <property name="namespace" value="gpuproof" />
      <property name="node" value="gpu-1" />
      <property name="mode" value="passthrough" />
      <property name="device_name" value="nvidia.com/GA102GL_A10" />
      <property name="tool" value="gpu-burn" />
      <property name="precision" value="single" />
      <property name="state" value="finished" />
    </properties>
    <testcase classname="gpuproof.stress.result" name="verdict" time="8.140">
      <system-out>PASS: 1 GPU held up under 8.1 s of load.</system-out>
    </testcase>
  </testsuite>
</testsuites>
