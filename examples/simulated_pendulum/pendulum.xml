<mujoco model="double_pendulum">
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast"/>
  <default>
    <joint axis="0 1 0" frictionloss="0.1" damping="0.02" armature="0.005"/>
    <geom type="capsule" size="0.015" fromto="0 0 0 0 0 -0.28"/>
  </default>
  <worldbody>
    <body name="stand" pos="0 0 1">
      <inertial pos="0 0 0" mass="1" diaginertia="0.001 0.001 0.001"/>
      <body name="upper">
        <joint name="shoulder" range="-2.5 2.5"/>
        <inertial pos="0 0 -0.16" mass="0.8" diaginertia="0.007 0.007 0.0005"/>
        <geom/>
        <body name="lower" pos="0 0 -0.3">
          <joint name="elbow" range="-2.5 2.5"/>
          <inertial pos="0 0 -0.18" mass="0.5" diaginertia="0.004 0.004 0.0003"/>
          <geom/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="shoulder" joint="shoulder" kp="20" kv="1.2" forcerange="-15 15"/>
    <position name="elbow" joint="elbow" kp="10" kv="0.4" forcerange="-8 8"/>
  </actuator>
</mujoco>
