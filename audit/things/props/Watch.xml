<mujoco model="Prop_Watch">
  <!-- A dial with hands, on an open strap with a buckle. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.45 0.25 0.12 1"/></asset>
  <worldbody>
    <body name="Prop_Watch">
      <freejoint/>
      <geom class="seen" type="box" size="0.09 0.009 0.0015" pos="0 0 0.0015"/>
      <geom class="seen" material="steel" type="box" size="0.005 0.011 0.002" pos="0.09 0 0.002"/>
      <geom class="seen" material="steel" type="cylinder" size="0.02 0.004" pos="0 0 0.004"/>
      <geom class="seen" material="white" type="cylinder" size="0.017 0.0003" pos="0 0 0.008"/>
      <geom class="seen" material="black" type="capsule" size="0.0009" fromto="0 0 0.0085 0.014 0 0.0085"/>
      <geom class="seen" material="black" type="capsule" size="0.0011" fromto="0 0 0.0085 -0.004 -0.009 0.0085"/>
      <replicate count="12" euler="0 0 30">
        <geom class="seen" material="black" type="box" size="0.0012 0.0005 0.0002" pos="0.015 0 0.0084"/>
      </replicate>
      <geom class="solid" size="0.093 0.011 0.002" pos="0.002 0 0.002"/>
      <geom class="solid" size="0.02 0.02 0.0048" pos="0 0 0.0048" density="2000"/>
    </body>
  </worldbody>
</mujoco>
