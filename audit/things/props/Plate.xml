<mujoco model="Prop_Plate">
  <!-- Each stands on the floor of the one below. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.93 0.92 0.86 1"/></asset>
  <worldbody>
    <body name="Prop_Plate">
      <freejoint/>
      <geom class="seen" type="cylinder" size="0.067 0.0045" pos="0 0 0.0045"/>
      <replicate count="24" euler="0 0 15">
        <geom class="seen" type="box" size="0.0015 0.0137 0.0181" pos="0.0830 0 0.0126" euler="0 69.5 0"/>
      </replicate>
      <geom class="solid" size="0.0462 0.0462 0.0045" pos="0 0 0.0045"/>
      <replicate count="8" euler="0 0 45">
        <geom class="solid" size="0.0015 0.0331 0.0181" pos="0.0830 0 0.0126" euler="0 69.5 0"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
