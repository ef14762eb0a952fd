<mujoco model="Prop_RemoteControl">
  <!-- A handset with a power key, a dial and rows of keys. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.16 0.16 0.18 1"/></asset>
  <worldbody>
    <body name="Prop_RemoteControl">
      <freejoint/>
      <geom class="seen" type="box" size="0.085 0.023 0.008" pos="0 0 0.008"/>
      <geom class="seen" rgba="0.9 0.1 0.1 1" type="cylinder" size="0.005 0.001" pos="0.072 0.011 0.017"/>
      <geom class="seen" material="steel" type="cylinder" size="0.015 0.001" pos="0.04 0 0.017"/>
      <geom class="seen" material="black" type="cylinder" size="0.006 0.0011" pos="0.04 0 0.017"/>
      <replicate count="5" offset="-0.017 0 0">
        <replicate count="3" offset="0 0.013 0">
          <geom class="seen" material="white" type="box" size="0.005 0.004 0.001" pos="0.005 -0.013 0.017"/>
        </replicate>
      </replicate>
      <geom class="solid" size="0.085 0.023 0.009" pos="0 0 0.009"/>
    </body>
  </worldbody>
</mujoco>
