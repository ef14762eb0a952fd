<mujoco model="Prop_Egg">
  <!-- It lies on its side. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.95 0.87 0.74 1"/></asset>
  <worldbody>
    <body name="Prop_Egg">
      <freejoint/>
      <geom class="seen" type="ellipsoid" size="0.029 0.021 0.021" pos="0.001 0 0.022"/>
      <geom class="seen" type="sphere" size="0.022" pos="-0.005 0 0.022"/>
      <geom class="solid" size="0.016 0.012 0.022" pos="0 0 0.022"/>
      <geom class="solid" size="0.029 0.021 0.01" pos="0.001 0 0.022" density="300"/>
    </body>
  </worldbody>
</mujoco>
