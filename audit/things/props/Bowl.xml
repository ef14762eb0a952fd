<mujoco model="Prop_Bowl">
  <!-- Each stands on the floor of the one below. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.3 0.6 0.5 1"/></asset>
  <worldbody>
    <body name="Prop_Bowl">
      <freejoint/>
      <geom class="seen" type="cylinder" size="0.041 0.007" pos="0 0 0.007"/>
      <replicate count="24" euler="0 0 15">
        <geom class="seen" type="box" size="0.002 0.0099 0.0281" pos="0.0560 0 0.0329" euler="0 34.7 0"/>
      </replicate>
      <geom class="solid" size="0.0280 0.0280 0.007" pos="0 0 0.007"/>
      <replicate count="8" euler="0 0 45">
        <geom class="solid" size="0.002 0.0239 0.0281" pos="0.0560 0 0.0329" euler="0 34.7 0"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
