<mujoco model="Prop_HandTowel">
  <!-- Folded, with two stripes and a fringe. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.9 0.6 0.3 1"/></asset>
  <worldbody>
    <body name="Prop_HandTowel">
      <freejoint/>
      <geom class="seen" type="box" size="0.085 0.046 0.00665" pos="0 0 0.007"/>
      <geom class="seen" type="box" size="0.085 0.046 0.00665" pos="0 0 0.021"/>
      <geom class="seen" type="cylinder" size="0.01365" fromto="-0.085 0.046 0.014 0.085 0.046 0.014"/>
      <replicate count="2" offset="0 0 0.014">
        <geom class="seen" type="cylinder" size="0.00665" fromto="-0.085 -0.046 0.007 0.085 -0.046 0.007"/>
      </replicate>
      <replicate count="2" offset="0.0136 0 0">
        <geom class="seen" material="white" type="box" size="0.0034 0.046 0.0004" pos="0.051 0 0.02765"/>
      </replicate>
      <replicate count="12" offset="0 0.0077 0">
        <geom class="seen" material="white" type="capsule" size="0.0015" fromto="0.085 -0.0422 0.0238 0.093 -0.0422 0.021"/>
      </replicate>
      <geom class="solid" size="0.09 0.06 0.014" pos="0.005 0 0.014" density="200"/>
    </body>
  </worldbody>
</mujoco>
