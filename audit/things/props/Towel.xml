<mujoco model="Prop_Towel">
  <!-- Folded, with two stripes and a fringe. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.35 0.65 0.8 1"/></asset>
  <worldbody>
    <body name="Prop_Towel">
      <freejoint/>
      <geom class="seen" type="box" size="0.12 0.066 0.0114" pos="0 0 0.012"/>
      <geom class="seen" type="box" size="0.12 0.066 0.0114" pos="0 0 0.036"/>
      <geom class="seen" type="cylinder" size="0.0234" fromto="-0.12 0.066 0.024 0.12 0.066 0.024"/>
      <replicate count="2" offset="0 0 0.024">
        <geom class="seen" type="cylinder" size="0.0114" fromto="-0.12 -0.066 0.012 0.12 -0.066 0.012"/>
      </replicate>
      <replicate count="2" offset="0.0192 0 0">
        <geom class="seen" material="white" type="box" size="0.0048 0.066 0.0004" pos="0.072 0 0.0474"/>
      </replicate>
      <replicate count="12" offset="0 0.0110 0">
        <geom class="seen" material="white" type="capsule" size="0.0015" fromto="0.12 -0.0605 0.0408 0.128 -0.0605 0.036"/>
      </replicate>
      <geom class="solid" size="0.125 0.09 0.024" pos="0.005 0 0.024" density="200"/>
    </body>
  </worldbody>
</mujoco>
