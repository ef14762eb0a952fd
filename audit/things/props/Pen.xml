<mujoco model="Prop_Pen">
  <!-- A barrel with a point, a clip and a button. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.1 0.25 0.75 1"/></asset>
  <worldbody>
    <body name="Prop_Pen">
      <freejoint/>
      <geom class="seen" type="capsule" size="0.0055" fromto="-0.06 0 0.0055 0.05 0 0.0055"/>
      <geom class="seen" material="steel" type="ellipsoid" size="0.02 0.004 0.004" pos="0.052 0 0.0055"/>
      <geom class="seen" material="steel" type="cylinder" size="0.003" fromto="-0.072 0 0.0055 -0.06 0 0.0055"/>
      <geom class="seen" material="steel" type="box" size="0.018 0.0015 0.0007" pos="-0.04 0 0.0113"/>
      <geom class="solid" size="0.072 0.0062 0.006" pos="0 0 0.006"/>
    </body>
  </worldbody>
</mujoco>
