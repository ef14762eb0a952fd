<mujoco model="Prop_Mug">
  <!-- A straight mug with a handle. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.8 0.25 0.2 1"/></asset>
  <worldbody>
    <body name="Prop_Mug">
      <freejoint/>
      <geom class="seen" type="cylinder" size="0.039 0.004" pos="0 0 0.004"/>
      <replicate count="24" euler="0 0 15">
        <geom class="seen" type="box" size="0.002 0.0052 0.0432" pos="0.0380 0 0.0488" euler="0 0.0 0"/>
      </replicate>
      <geom class="solid" size="0.0266 0.0266 0.004" pos="0 0 0.004"/>
      <replicate count="8" euler="0 0 45">
        <geom class="solid" size="0.002 0.0126 0.0432" pos="0.0380 0 0.0488" euler="0 0.0 0"/>
      </replicate>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0400 0 0.0720 0.0596 0 0.0740"/>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0596 0 0.0740 0.0680 0 0.0600"/>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0680 0 0.0600 0.0652 0 0.0360"/>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0652 0 0.0360 0.0400 0 0.0220"/>
      <geom class="solid" size="0.015 0.004 0.0300" pos="0.0570 0 0.0470" density="300"/>
    </body>
  </worldbody>
</mujoco>
