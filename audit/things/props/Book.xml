<mujoco model="Prop_Book">
  <!-- Pages between two covers, with a spine and a title. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.55 0.12 0.15 1"/></asset>
  <worldbody>
    <body name="Prop_Book">
      <freejoint/>
      <geom class="seen" material="white" type="box" size="0.101 0.069 0.012" pos="0 0.001 0.015"/>
      <replicate count="2" offset="0 0 0.027">
        <geom class="seen" type="box" size="0.105 0.074 0.0015" pos="0 0 0.0015"/>
      </replicate>
      <geom class="seen" type="box" size="0.105 0.002 0.015" pos="0 0.072 0.015"/>
      <geom class="seen" material="brass" type="box" size="0.008 0.045 0.0002" pos="0.055 0 0.03"/>
      <geom class="seen" material="brass" type="box" size="0.004 0.03 0.0002" pos="0.03 0 0.03"/>
      <geom class="solid" size="0.105 0.074 0.015" pos="0 0 0.015" density="600"/>
    </body>
  </worldbody>
</mujoco>
