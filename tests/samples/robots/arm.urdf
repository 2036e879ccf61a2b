<?xml version="1.0"?>
<robot name="arm">
  <link name="world"/>
  <link name="base"><collision><geometry><box size="0.2 0.2 0.2"/></geometry></collision></link>
  <link name="upper">
    <inertial>
      <origin xyz="0.25 0 0" rpy="0.3 0.2 0.1"/><mass value="4"/>
      <inertia ixx="0.03" ixy="0.01" ixz="0" iyy="0.09" iyz="0" izz="0.08"/>
    </inertial>
    <visual><geometry><mesh filename="package://none/upper.dae"/></geometry></visual>
    <collision>
      <origin xyz="0.25 0 0" rpy="0 1.5707963267949 0"/>
      <geometry><cylinder radius="0.03" length="0.5"/></geometry>
    </collision>
  </link>
  <link name="ram">
    <inertial><mass value="1"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
  </link>
  <link name="tip"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
  <joint name="mount" type="fixed"><parent link="world"/><child link="base"/><origin xyz="0 0 1"/></joint>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="0.5" effort="50" velocity="2"/><dynamics damping="2"/>
  </joint>
  <joint name="reach" type="prismatic">
    <parent link="upper"/><child link="ram"/><origin xyz="0.5 0 0" rpy="0 0 1.5707963267949"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.3" effort="40" velocity="1"/>
  </joint>
  <joint name="flange" type="fixed"><parent link="ram"/><child link="tip"/><origin xyz="0 -0.1 0"/></joint>
</robot>
