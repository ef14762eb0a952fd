<mujoco model="Prop_Key">
  <!-- One key with a coloured head. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.85 0.15 0.15 1"/></asset>
  <worldbody>
    <body name="Prop_Key">
      <freejoint/>
      <frame pos="0 0 0.002" euler="0 0 0">
        <geom class="seen" material="brass" type="cylinder" size="0.011 0.0012" pos="0.007 0 0"/>
        <geom class="seen" material="brass" type="box" size="0.018 0.003 0.001" pos="0.033 0 0"/>
        <replicate count="3" offset="0.007 0 0">
          <geom class="seen" material="brass" type="box" size="0.002 0.003 0.001" pos="0.034 -0.005 0"/>
        </replicate>
      </frame>
      <geom class="seen" type="cylinder" size="0.014 0.003" pos="0.005 0 0.003"/>
      <geom class="seen" material="black" type="cylinder" size="0.003 0.0031" pos="-0.002 0 0.0031"/>
      <geom class="solid" size="0.03 0.014 0.003" pos="0.021 0 0.003" density="2000"/>
    </body>
  </worldbody>
</mujoco>
